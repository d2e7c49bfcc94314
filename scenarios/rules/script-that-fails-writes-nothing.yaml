apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: script-that-fails-writes-nothing
  labels: {suite: rules}
spec:
  description: A script trips over an edge with no status. The error has its rule and line, and the hub's status stays.
  members: [edge-1, edge-2]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/database.yaml}
  - setStatus: {cluster: hub, status: {engine: postgres}}
  - run:
      args: [aggregate, database, --members, "edge-*", --rules, files/first-member.yaml]
      exitCode: 3
      stderr: {$contains: "rule first-member: statusAggregation line 2"}
  - expectUnchanged: {}
