apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: grpcroute-has-summary-conditions
  labels: {suite: controller}
spec:
  description: A GRPCRoute gets an entry with Accepted and ResolvedRefs.
  features: [GRPCRoute]
  rule: "GW-13: the summary conditions are always present"
  requires: [gateways.gateway.networking.k8s.io, grpcroutes.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply:
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: GRPCRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}]
          rules: [{backendRefs: [{name: rates, port: 8080}]}]
  - expect:
      object: grpcroute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: "True", observedGeneration: $generation}
            - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
