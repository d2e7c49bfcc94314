apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: databases}
spec:
  target: {group: scenarios.example.com, kind: Database}
  health:
  - {when: status.connections > 100, verdict: Failing, reason: Crowded, message: "has {status.connections} connections"}
  fields:
    status.connections: sum
