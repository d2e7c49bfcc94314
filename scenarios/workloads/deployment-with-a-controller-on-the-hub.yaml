apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: deployment-with-a-controller-on-the-hub
  labels: {suite: workloads}
spec:
  description: A status that the hub's own controller writes is reported, and not fought over.
  members: [edge-1, edge-2]
  providers: [local]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
  - setStatus:
      cluster: hub
      fieldManager: kube-controller-manager
      status: {observedGeneration: $generation, unavailableReplicas: 2}
  - setStatus:
      clusters: [edge-1, edge-2]
      status: {observedGeneration: $generation, replicas: 2, readyReplicas: 2}
  - run:
      args: [aggregate, deployment, --members, "edge-*"]
      exitCode: 3
      stderr: {$contains: status belongs to kube-controller-manager}
  - expectUnchanged: {}
