apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: check-fails-a-route-with-no-status
  labels: {suite: audit}
spec:
  description: A route fails with no status and with only placeholders, and passes once its controller brings bad news.
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  steps:
  - run: {args: [check, httproute], exitCode: 1, stdout: {$contains: Nothing to check}}
  - apply:
      clusters: [hub]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: my-hotel}
        spec: {gatewayClassName: edge, listeners: [{name: http, protocol: HTTP, port: 80}]}
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: my-hotel, sectionName: http}]
  - run: {args: [check, httproute], exitCode: 1, stdout: {$contains: error status-missing}}
  - run: {args: [init, httproute]}
  - run: {args: [check, httproute], exitCode: 1, stdout: {$contains: error status-placeholder}}
  - setStatus:
      cluster: hub
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: my-hotel, sectionName: http}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound}
  - run: {args: [check, httproute, --strict], stdout: {$contains: 0 errors}}
  - patch:
      cluster: hub
      object: httproute/rates
      merge: {spec: {hostnames: [rates.example.com]}}
  - run: {args: [check, httproute], exitCode: 1, stdout: {$contains: error status-stale}}
  - run: {args: [check, httproute, --ignore, status-stale]}
