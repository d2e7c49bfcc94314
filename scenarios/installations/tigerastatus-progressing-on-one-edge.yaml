apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: tigerastatus-progressing-on-one-edge
  labels: {suite: installations}
spec:
  description: One edge is still rolling out. The hub is progressing and not available.
  members: [edge-1, edge-2]
  requires: [tigerastatuses.operator.tigera.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - {apiVersion: operator.tigera.io/v1, kind: TigeraStatus, metadata: {name: calico}, spec: {}}
  - setStatus:
      cluster: edge-1
      object: tigerastatus/calico
      status:
        conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False"}]
  - setStatus:
      cluster: edge-2
      object: tigerastatus/calico
      status:
        conditions:
        - {type: Available, status: "False", reason: ResourceNotReady}
        - {type: Progressing, status: "True", reason: ResourceNotReady, message: 2 of 3 nodes are ready}
  - run: {args: [aggregate, tigerastatus/calico, --members, "edge-*"]}
  - expect:
      object: tigerastatus/calico
      status:
        conditions:
        - {type: Available, status: "False", message: {$contains: edge-2}}
        - {type: Progressing, status: "True", message: {$contains: 2 of 3 nodes are ready}}
