apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-reports-a-missing-listener
  labels: {suite: controller}
spec:
  description: >-
    A route to a listener that its Gateway lacks is not accepted, and still has both summary conditions.
  features: [HTTPRoute]
  rule: "ParentReference: a section or port that matches no listener gives NoMatchingParent"
  counterparts: [httproute-invalid-parentref-not-matching-section-name]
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
          parentRefs: [{name: public, sectionName: nowhere}]
          rules: [{backendRefs: [{name: rates, port: 8080}]}]
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public, sectionName: nowhere}
          conditions:
          - {type: Accepted, status: "False", reason: NoMatchingParent, observedGeneration: $generation}
          - {type: ResolvedRefs, observedGeneration: $generation}
