"""Ask to delete a file, and wait for a person: python3 agent.py PATH"""

import json
import os
import sys
import urllib.error
import urllib.request


def call(path, body=None):
    request = urllib.request.Request(
        os.environ["FILEGOV_URL"] + path,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": "Bearer " + os.environ["FILEGOV_TOKEN"], "Content-Type": "application/json"},
    )
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as refusal:
        error = json.load(refusal)["error"]
        sys.exit(f"{error['code']}: {error['message']}")


request = call("/v1/requests", {"reason": "no longer needed", "ops": [{"op": "delete", "path": sys.argv[1]}]})
print(request["id"], flush=True)
while request["status"] in ("pending", "running"):
    request = call(f"/v1/requests/{request['id']}?wait=30s")
print(request["status"], request.get("note", ""))
