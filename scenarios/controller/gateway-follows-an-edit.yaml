apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-follows-an-edit
  labels: {suite: controller}
spec:
  description: After an edit, a Gateway's conditions are about the new generation.
  features: [Gateway]
  rule: "GW-11: each condition has the generation that it was computed for"
  counterparts: [gateway-observed-generation-bump]
  requires: [gateways.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/gateway.yaml}
  - expect:
      object: gateway/public
      status:
        conditions: [{type: Accepted, status: "True", observedGeneration: $generation}]
  - patch:
      object: gateway/public
      json: [{op: replace, path: /spec/listeners/0/name, value: web}]
  - expect:
      object: gateway/public
      status:
        conditions:
        - {type: Accepted, status: "True", observedGeneration: 2}
        - {type: Programmed, observedGeneration: 2}
        listeners:
          $len: 1
          $contains:
          - name: web
            conditions: [{type: Accepted, status: "True", observedGeneration: 2}]
