apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: script-hides-an-edge-until-it-is-dropped
  labels: {suite: rules}
spec:
  description: A Karmada script copies the first edge's status. check shows what it hides, and a takeover mends it.
  members: [edge-1, edge-2]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/database.yaml}
  - setStatus: {cluster: edge-1, status: {conditions: [{type: Ready, status: "True"}]}}
  - setStatus: {cluster: edge-2, status: {conditions: [{type: Ready, status: "False", reason: DiskFull}]}}
  - run:
      args: [aggregate, database, --members, "edge-*", --rules, files/first-member.yaml]
      stderr: {$contains: may hide a failing or silent member}
  - expect: {status: {conditions: [{type: Ready, status: "True"}]}}
  - run: {args: [aggregate, database, --members, "edge-*", --rules, files/first-member.yaml]}
  - expectUnchanged: {}
  - run:
      args: [check, database, --members, "edge-*", --rules, files/first-member.yaml]
      exitCode: 1
      stdout: {$contains: [hub-disagrees, edge-2]}
  - run: {args: [aggregate, database, --members, "edge-*", --force-conflicts]}
  - expect: {status: {conditions: [{type: Ready, status: "False", message: {$contains: edge-2}}]}}
