apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-keeps-other-controllers-entries
  labels: {suite: controller}
spec:
  description: Another controller's entry is still there after the controller has written its own again.
  features: [HTTPRoute]
  rule: "GW-6: entries of other controllers stay untouched"
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply:
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}, {name: elsewhere}]
          rules: [{backendRefs: [{name: rates, port: 8080}]}]
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", observedGeneration: $generation}
          - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
  - patch:
      object: httproute/rates
      subresource: status
      fieldManager: another-controller
      json:
      - op: add
        path: /status/parents/-
        value: &theirs
          parentRef: {name: elsewhere}
          controllerName: example.com/another-controller
          conditions:
          - {type: Accepted, status: "True", reason: Accepted, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
  - patch: {object: httproute/rates, json: [{op: add, path: /spec/rules/0/matches/0/method, value: GET}]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", observedGeneration: 2}
          - {type: ResolvedRefs, status: "True", observedGeneration: 2}
        - *theirs
