apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: describe-tells-a-failure-from-stale-news
  labels: {suite: audit}
spec:
  description: describe quotes the failing controller; after an edit it marks that as stale, and says what would settle it.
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
  - run:
      args: [describe, httproute/rates, --members, "edge-*"]
      stdout:
        $contains:
        - parent Gateway ${namespace}/public
        - "edge-2: Failing [example.com/edge]"
        - "ResolvedRefs=False BackendNotFound: no such Service"
        - "edge-1: Healthy"
  - patch: {clusters: [hub, edge-2], object: httproute/rates, merge: {spec: {hostnames: [rates.example.com]}}}
  - run:
      args: [describe, httproute/rates, --members, "edge-*"]
      stdout:
        $contains:
        - "rates: Unknown, 0/2 healthy"
        - "stale: ResolvedRefs=False"
        - settled by its controller observing generation 2; it last saw 1
        - "edge-1: OutOfSync (spec.hostnames differs from the hub)"
