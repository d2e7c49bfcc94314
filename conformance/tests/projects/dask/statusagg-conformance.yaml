# The suite operator on the Dask operator. `need dask-python` in scripts/lib/tools.sh installs it.
apiVersion: statusagg.io/v1alpha1
kind: ConformanceConfig
suites: [operator]
# This one passes or fails by a race in the operator, which can overwrite the phase Running with Pending.
selector: test!=operator-becomes-ready
provider: local
workloads: true
builtinCrds: false
strict: true
setup: setup
start: dask-python -m kopf run -m dask_kubernetes.operator.controller --all-namespaces --standalone
samples:
- name: cluster
  file: cluster.yaml
  # To remove a worker the operator would call the scheduler, and no container runs.
  edit: {spec: {worker: {replicas: 2}}}
  ready: status.phase=Running
knownFailures:
- scenarios: operator-follows-its-pods
  reason: The phase follows the scheduler's Service and no pod, so it stays Running when they all crash (a warning), unless that race has left it Pending.
