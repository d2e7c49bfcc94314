apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-follows-an-edit
  labels: {suite: controller}
spec:
  description: After an edit, a route's conditions are about the new generation.
  features: [HTTPRoute]
  rule: "GW-11: each condition has the generation that it was computed for"
  counterparts: [httproute-observed-generation-bump]
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: ../objects/httproute.yaml}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", observedGeneration: $generation}
          - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
  - patch: {object: httproute/rates, json: [{op: add, path: /spec/rules/0/matches/0/method, value: GET}]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: "True", observedGeneration: 2}
            - {type: ResolvedRefs, status: "True", observedGeneration: 2}
