apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: events-name-the-cluster-of-a-secret
  labels: {suite: members}
spec:
  description: A Secret with no annotation changes on one edge. `events` names the edge, and prints none of the data.
  members: [edge-1, edge-2]
  steps:
  - apply:
      clusters: [edge-1, edge-2]
      objects: [{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: b2xk}}]
  - run: {args: [events, secrets, --members, "edge-*", -o, json], background: true}
  - expectOutput: {stderr: {$contains: watching 2 members}}
  - patch: {cluster: edge-2, object: secret/login, merge: {data: {password: bmV3IHNlY3JldA==}}}
  - expectOutput:
      stdout:
        $jsonLines: [{type: MODIFIED, cluster: edge-2, watched: {name: login}, watchedGvk: {kind: Secret}, owner: null}]
        $not: {$contains: bmV3IHNlY3JldA==}
