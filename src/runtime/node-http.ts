// An `import` of `node:http` reads each of its exports, and so loads Node's WebSocket client, which takes megabytes.
export const http = process.getBuiltinModule('node:http');
