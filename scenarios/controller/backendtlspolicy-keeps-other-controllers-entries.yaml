apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: backendtlspolicy-keeps-other-controllers-entries
  labels: {suite: controller}
spec:
  description: Another controller's ancestor is still there after the controller has written its own again.
  features: [HTTPRoute, BackendTLSPolicy]
  rule: "GW-6: entries of other controllers stay untouched"
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io, backendtlspolicies.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: ../objects/httproute.yaml}
  - apply: {file: objects/backendtlspolicy.yaml}
  - expect:
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True", observedGeneration: $generation}]
  - patch:
      object: backendtlspolicy/rates
      subresource: status
      fieldManager: another-controller
      json:
      - op: add
        path: /status/ancestors/-
        value: &theirs
          ancestorRef: {name: elsewhere}
          controllerName: example.com/another-controller
          conditions:
          - {type: Accepted, status: "True", reason: Accepted, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
  - patch: {object: backendtlspolicy/rates, merge: {spec: {validation: {hostname: new.example.com}}}}
  - expect:
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True", observedGeneration: 2}]
        - *theirs
