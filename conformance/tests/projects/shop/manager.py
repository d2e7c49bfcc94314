"""An operator for the tests. It finds its certificate and chooses its port as controller-runtime does.

A Cache gets a Deployment, of an image that only the webhook fills in. A Backup is active while its Cache exists.
Backups have one fault: a condition's lastTransitionTime moves with each generation.
A Cache with the label `fault` ignores its pods, or never recovers.
"""

import base64
import http.server
import json
import os
import ssl
import sys
import threading
import time
import urllib.request

config = json.load(open(os.environ["KUBECONFIG"]))
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
trust = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
trust.verify_flags = 0
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))
GROUP = "/apis/shop.example.com/v1"
once_ready = set()


def request(method, path, body=None, content_type="application/json"):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type}
    data = body and json.dumps(body).encode()
    return json.load(opener.open(urllib.request.Request(cluster["server"] + path, data, headers, method=method)))


class Webhooks(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = review.pop("request")
        review["response"] = answer = {"uid": asked["uid"]}
        if self.path.startswith("/convert"):
            converted = [{**it, "apiVersion": asked["desiredAPIVersion"]} for it in asked["objects"]]
            answer.update(result={"status": "Success"}, convertedObjects=converted)
        else:
            patch = json.dumps([{"op": "add", "path": "/spec/image", "value": "cache:1"}])
            answer.update(allowed=True, patchType="JSONPatch", patch=base64.b64encode(patch.encode()).decode())
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve_webhooks(port):
    folder = os.environ.get("TMPDIR", "/tmp") + "/k8s-webhook-server/serving-certs"
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    open(f"{folder}/tls.crt").close()
    tls.load_cert_chain(f"{folder}/tls.crt", f"{folder}/tls.key")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Webhooks)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def write_status(resource, name, holds, message, always_dated=False, **fields):
    meta, old = resource["metadata"], resource.get("status", {})
    conditions = old.get("conditions", [])
    earlier = next((it for it in conditions if it["type"] == name), {})
    has_moved = earlier.get("status") != str(holds) or (always_dated and old["observedGeneration"] != meta["generation"])
    own = {
        "type": name, "status": str(holds), "reason": "Reconciled" if holds else "Waiting", "message": message,
        "observedGeneration": meta["generation"],
        "lastTransitionTime": time.strftime("%FT%TZ", time.gmtime()) if has_moved else earlier["lastTransitionTime"],
    }
    status = {"observedGeneration": meta["generation"], "conditions": [own] + [it for it in conditions if it != earlier], **fields}
    if status != old:
        print(f"{meta['namespace']}/{meta['name']}: {name} is {holds}", flush=True)
        path = f"{GROUP}/namespaces/{meta['namespace']}/{resource['kind'].lower()}s/{meta['name']}/status"
        request("PUT", path, {**resource, "status": status})


def reconcile_cache(cache, deployments):
    meta, spec = cache["metadata"], cache["spec"]
    deployment = deployments.get(address(cache))
    if not deployment or deployment["spec"]["replicas"] != spec["size"]:
        owner = {"apiVersion": cache["apiVersion"], "kind": "Cache", "name": meta["name"], "uid": meta["uid"]}
        labels = {"app": meta["name"]}
        template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "cache", "image": spec["image"]}]}}
        deployment = request("PATCH", f"/apis/apps/v1/namespaces/{meta['namespace']}/deployments/{meta['name']}?fieldManager=shop", {
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": meta["name"], "ownerReferences": [owner]},
            "spec": {"replicas": spec["size"], "selector": {"matchLabels": labels}, "template": template},
        }, "application/apply-patch+yaml")
    ready = deployment["status"].get("readyReplicas", 0)
    is_ready, fault = ready == spec["size"], meta.get("labels", {}).get("fault")
    if fault == "ignores-pods":
        is_ready |= meta["uid"] in once_ready
    if fault == "never-recovers" and meta["uid"] in once_ready:
        is_ready &= cache["status"]["conditions"][0]["status"] == "True"
    write_status(cache, "Available", is_ready, f"{ready} of {spec['size']} pods are ready")
    if is_ready:
        once_ready.add(meta["uid"])


def reconcile_backup(backup, caches):
    is_active = (backup["metadata"]["namespace"], backup["spec"]["cache"]) in caches
    write_status(backup, "Scheduled", is_active, "", always_dated=True, phase="Active" if is_active else "Waiting")


def address(resource):
    return resource["metadata"]["namespace"], resource["metadata"]["name"]


def listed(path):
    return {address(it): it for it in request("GET", path + "?limit=500")["items"]}


serve_webhooks(int(sys.argv[1]) if len(sys.argv) > 1 else 9443)
while True:
    time.sleep(0.2)
    try:
        backups, caches, deployments = listed(GROUP + "/backups"), listed(GROUP + "/caches"), listed("/apis/apps/v1/deployments")
    except OSError as error:
        print(error, flush=True)
        continue
    work = [(reconcile_cache, it, deployments) for it in caches.values()]
    for reconcile, resource, others in work + [(reconcile_backup, it, caches) for it in backups.values()]:
        try:
            reconcile(resource, others)
        except OSError as error:
            print(f"{'/'.join(address(resource))}: {error}", flush=True)
