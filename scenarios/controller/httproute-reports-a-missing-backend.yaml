apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-reports-a-missing-backend
  labels: {suite: controller}
spec:
  description: A route to a Service that does not exist is accepted, with ResolvedRefs=False.
  features: [HTTPRoute]
  rule: "BackendRef: a backend that cannot be used gives ResolvedRefs=False, with the reason"
  counterparts: [httproute-invalid-nonexistent-backendref]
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
          parentRefs: [{name: public}]
          rules: [{backendRefs: [{name: nowhere, port: 8080}]}]
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", observedGeneration: $generation}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound, observedGeneration: $generation}
