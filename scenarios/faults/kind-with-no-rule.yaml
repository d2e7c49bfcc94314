apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: kind-with-no-rule
  labels: {suite: faults}
spec:
  description: A kind that the plugin does not know is merged by the general rules.
  members: [edge-1, edge-2]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/database.yaml}
  - setStatus:
      cluster: edge-1
      object: database/orders
      status:
        observedGeneration: $generation
        engine: postgres
        primary: orders-0
        conditions: [{type: Ready, status: "True"}, {type: BackedUp, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: database/orders
      status:
        observedGeneration: $generation
        engine: postgres
        primary: orders-1
        conditions:
        - {type: Ready, status: "False", reason: DiskFull}
        - {type: BackedUp, status: "False", reason: NoBucket}
  - run: {args: [aggregate, database, --members, "edge-*"]}
  - expect:
      object: database/orders
      status:
        observedGeneration: $generation
        engine: postgres
        primary: {$absent: true}
        conditions:
        - {type: Ready, status: "False", reason: DiskFull, message: {$matches: "^1/2 clusters", $contains: edge-2}}
        - {type: BackedUp, status: Unknown, reason: ClustersDisagree, message: {$contains: [edge-1, edge-2]}}
