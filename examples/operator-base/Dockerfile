ARG NODE_IMAGE=docker.io/library/node:24-slim

FROM ${NODE_IMAGE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
COPY vendor vendor
RUN npm ci --omit=dev --ignore-scripts

# Node runs TypeScript as it is, so there is nothing to compile.
FROM ${NODE_IMAGE}
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --chown=65532:65532 package.json ./
COPY --chown=65532:65532 src src
USER 65532:65532
# Without these flags, V8 lets garbage grow to several times the memory in use, and compiles more than pays off.
ENTRYPOINT ["node", "--max-semi-space-size=2", "--heap-growing-percent=30", "--no-turbofan", \
  "--no-concurrent-recompilation", "--no-parallel-scavenge", "src/main.ts"]
