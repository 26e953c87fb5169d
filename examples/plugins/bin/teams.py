#!/usr/bin/env python3
"""A classifier with no library but Python's own: the namespace says which team a machine belongs to."""

import json
import os
import sys

if os.environ.get("CAPSTAN_PLUGIN_COOKIE") != "capstan-plugin-jsonrpc-1":
    sys.exit("teams is a plugin of Capstan, and is not run by hand. Put it in the --plugin-dir folder.")

config = {}


def describe(_params):
    return {
        "name": "teams",
        "type": "classifier",
        "version": "1.0.0",
        "apiVersions": ["v1"],
        "configSchema": {
            "type": "object",
            "additionalProperties": False,
            "properties": {
                "byNamespace": {"type": "object", "additionalProperties": {"type": "string"}, "default": {}},
                "fallback": {"type": "string", "default": "platform"},
            },
        },
    }


def configure(params):
    config.update(params["config"])
    return {}


def classify(machine):
    team = config["byNamespace"].get(machine["namespace"], config["fallback"])
    return {"groups": [f"team::{team}"], "parameters": {"team": team}}


methods = {"describe": describe, "configure": configure, "classify": classify, "health": lambda _params: {}}

# The loop ends when Capstan closes standard input.
for line in sys.stdin.buffer:
    request = json.loads(line)
    method = methods.get(request["method"])
    try:
        if method:
            answer = {"result": method(request["params"])}
        else:
            answer = {"error": {"code": -32601, "message": "Method not found"}}
    except Exception as error:
        answer = {"error": {"code": 1, "message": repr(error)}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
