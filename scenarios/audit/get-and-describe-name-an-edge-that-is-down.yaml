apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: get-and-describe-name-an-edge-that-is-down
  labels: {suite: audit}
spec:
  description: An edge that is down makes the verdict Unknown and the exit code 3, unless it is allowed to be.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound, message: no such Service}
  - disconnect: {cluster: edge-2, mode: stop}
  - run:
      args: [get, httproutes, --members, "edge-*"]
      exitCode: 3
      stdout: {$matches: "rates +Unknown +1/2 +edge-2: ClusterUnreachable"}
  - run:
      args: [describe, httproutes, --members, "edge-*"]
      exitCode: 3
      stdout: {$contains: ["edge-2: Unreachable", settled by an answer from the cluster]}
  - run:
      args: [get, httproutes, --members, "edge-*", --allow-unreachable, edge-2]
      stdout: {$matches: "rates +Healthy +1/2 +edge-2: .*allowed"}
