apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: deployment-divided
  labels: {suite: workloads}
spec:
  description: The edges' replicas add up to the hub's, and so do their counters.
  members: [edge-1, edge-2]
  workloads: true
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
  - patch: {merge: {metadata: {annotations: {statusagg.io/replicas: divided}}, spec: {replicas: 4}}}
  - expect: {clusters: [edge-1, edge-2], status: {availableReplicas: 2}}
  - run: {args: [aggregate, deployment, --members, "edge-*"]}
  - expect:
      status: {observedGeneration: 2, replicas: 4, updatedReplicas: 4, availableReplicas: 4}
  - run: {args: [wait, deployment/shop, --members, "edge-*"]}
  - run: {args: [aggregate, deployment, --members, "edge-*"]}
  - expectUnchanged: {}
