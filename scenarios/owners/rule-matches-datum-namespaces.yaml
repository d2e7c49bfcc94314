apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: rule-matches-datum-namespaces
  labels: {suite: owners}
spec:
  description: A rule pairs a copy in a namespace of Datum's ns-UID form with its hub object, by labels.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub], file: ../objects/httproute.yaml}
  - apply:
      clusters: [edge-1]
      objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: "ns-${namespace}"}}
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata:
          name: rates
          namespace: ns-${namespace}
          labels: {meta.datumapis.com/upstream-namespace: "${namespace}"}
        spec: {parentRefs: [{name: public, namespace: "ns-${namespace}"}]}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      namespace: ns-${namespace}
      status:
        parents:
        - parentRef: {name: public, namespace: "ns-${namespace}"}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run:
      args: [aggregate, httproute, --members, "edge-*", --rules, "-"]
      stdin: |
        apiVersion: statusagg.io/v1alpha1
        kind: StatusRule
        metadata: {name: datum-httproutes}
        spec:
          target: {group: gateway.networking.k8s.io, kind: HTTPRoute}
          match: {namespaceLabel: meta.datumapis.com/upstream-namespace}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}
