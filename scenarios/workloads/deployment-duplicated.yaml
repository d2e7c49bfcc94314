apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: deployment-duplicated
  labels: {suite: workloads}
spec:
  description: Each edge runs all the replicas, so the hub shows the worst edge, and none while one lacks its copy.
  members: [edge-1, edge-2]
  workloads: true
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
  - expect: {clusters: [edge-1, edge-2], status: {availableReplicas: 2}}
  - run: {args: [aggregate, deployment, --members, "edge-*"]}
  - expect:
      status:
        observedGeneration: $generation
        replicas: 2
        readyReplicas: 2
        conditions: [{type: Available, status: "True", message: 2/2 clusters}]
  - delete: {cluster: edge-2}
  - run: {args: [aggregate, deployment, --members, "edge-*"]}
  - expect:
      status:
        readyReplicas: null
        conditions: [{type: Available, status: Unknown, reason: MissingOnCluster, message: {$contains: edge-2}}]
