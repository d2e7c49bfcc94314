apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-has-summary-conditions
  labels: {suite: controller}
spec:
  description: >-
    A Gateway and its listener get every summary condition. Programmed may be False where no proxy can run.
  features: [Gateway]
  rule: "GW-13: the summary conditions are always present"
  requires: [gateways.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/gateway.yaml}
  - expect: {object: gateway/public, status: {$written: true}}
    orAbort: the controller wrote no status on a Gateway
  - expect:
      object: gateway/public
      status:
        conditions:
        - {type: Accepted, status: "True", observedGeneration: $generation}
        - {type: Programmed, observedGeneration: $generation}
        listeners:
          $len: 1
          $contains:
          - name: http
            attachedRoutes: 0
            supportedKinds: [{kind: HTTPRoute}]
            conditions:
            - {type: Accepted, status: "True", observedGeneration: $generation}
            - {type: Programmed, observedGeneration: $generation}
            - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
