# The suite operator on three controllers of kube-controller-manager.
apiVersion: statusagg.io/v1alpha1
kind: ConformanceConfig
suites: [operator]
provider: local
workloads: true
builtinCrds: false
strict: true
set: {observedGeneration: required}
samples:
- {name: deployment, file: deployment.yaml, edit: {spec: {replicas: 3}}, ready: Available}
- {name: statefulset, file: statefulset.yaml, edit: {spec: {replicas: 3}}, ready: status.readyReplicas=spec.replicas}
- name: budget
  file: budget.yaml
  with: [deployment.yaml]
  edit: {spec: {maxUnavailable: 2}}
  ready: DisruptionAllowed
  dependency: deployment/shop
