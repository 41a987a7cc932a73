"""The WebApp operator on Kopf, with async handlers and no Events. It does not watch its children, which spares it work."""

from datetime import datetime, timezone

import kopf
from kubernetes_asyncio import client, config


@kopf.on.startup()
async def connect(settings, memo, **_):
    settings.posting.enabled = False
    await config.load_kube_config()
    memo.api = client.ApiClient()


@kopf.on.login()
def login(**arguments):
    return kopf.login_with_kubeconfig(**arguments)


@kopf.on.cleanup()
async def disconnect(memo, **_):
    await memo.api.close()


@kopf.on.create("bench.example.com", "webapps")
@kopf.on.update("bench.example.com", "webapps")
async def reconcile(name, namespace, spec, meta, patch, memo, **_):
    async def apply(send, api_version, kind, **fields):
        body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}
        kopf.append_owner_reference(body)
        return await send(
            name, namespace, body, field_manager="webapp", force=True, _content_type="application/apply-patch+yaml"
        )

    core, apps = client.CoreV1Api(memo.api), client.AppsV1Api(memo.api)
    labels = {"app": name}
    container = {"name": "app", "image": spec["image"], "envFrom": [{"configMapRef": {"name": name}}]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    workload = {"replicas": spec["replicas"], "selector": {"matchLabels": labels}, "template": template}
    service = {"clusterIP": "None", "selector": labels, "ports": [{"port": 80, "targetPort": 8080}]}

    await apply(core.patch_namespaced_config_map, "v1", "ConfigMap", data={"message": spec["message"]})
    deployment = await apply(apps.patch_namespaced_deployment, "apps/v1", "Deployment", spec=workload)
    await apply(core.patch_namespaced_service, "v1", "Service", spec=service)

    ready = deployment.status.ready_replicas or 0
    status, reason = ("True", "Available") if ready >= spec["replicas"] else ("False", "Progressing")
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    condition = {"type": "Ready", "status": status, "reason": reason, "message": "", "lastTransitionTime": now}
    patch.status.update(observedGeneration=meta["generation"], readyReplicas=ready, conditions=[condition])
