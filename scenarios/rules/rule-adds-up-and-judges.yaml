apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: rule-adds-up-and-judges
  labels: {suite: rules}
spec:
  description: A StatusRule adds a counter up, and its health check names the edge that is over the limit.
  members: [edge-1, edge-2]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/database.yaml}
  - setStatus: {cluster: edge-1, status: {connections: 30}}
  - setStatus: {cluster: edge-2, status: {connections: 120}}
  - run: {args: [aggregate, database, --members, "edge-*", --rules, files/databases.yaml]}
  - expect:
      status:
        connections: 150
        conditions:
        - {type: Ready, status: "False", reason: Crowded, message: "1/2 clusters; edge-2: has 120 connections"}
  - run:
      args: [manifests, rules, database, --rules, files/databases.yaml]
      stdout: {$json: {kind: StatusRule, spec: {fields: {status.connections: sum}}}}
