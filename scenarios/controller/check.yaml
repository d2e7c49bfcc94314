apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: check
  labels: {suite: controller}
spec:
  rule: "every rule of `kubectl statusagg check`"
  requires: [httproutes.gateway.networking.k8s.io]
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
  definitions:
  - &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}}
  - &class {gatewayClassName: "${gatewayClass}"}
  - &http
    name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
  - &httproute {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: rates}}
  - &grpcroute {apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, metadata: {name: rates}}
  - &public {parentRefs: [{name: public}]}
  - &to-rates {rules: [{backendRefs: [{name: rates, port: 8080}]}]}
  steps:
  - apply: {file: objects/backend.yaml}
  cases:
  - name: valid-objects-pass-check
    description: The status of a valid Gateway and route breaks no rule of `check`.
    features: [Gateway, HTTPRoute]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - {<<: *httproute, spec: {<<: [*public, *to-rates]}}
    - expect: {status: {$current: true}}
    - check: {}

  - name: invalid-routes-pass-check
    description: The status of routes that are rejected or unresolved breaks no rule of `check`.
    features: [HTTPRoute]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - <<: *httproute
          metadata: {name: no-backend}
          spec: {<<: *public, rules: [{backendRefs: [{name: nowhere, port: 8080}]}]}
        - <<: *httproute
          metadata: {name: no-listener}
          spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: nowhere}]}
    - expect: {status: {$current: true}}
    - check: {}

  - name: invalid-listeners-pass-check
    description: The status of a Gateway with an invalid listener breaks no rule of `check`.
    features: [Gateway]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [{<<: *http, allowedRoutes: {kinds: [{kind: PigeonRoute}]}}]}}
    - expect: {status: {$current: true}}
    - check: {}

  - name: grpcroute-passes-check
    description: A GRPCRoute's status breaks no rule of `check`.
    features: [GRPCRoute]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - {<<: *grpcroute, spec: {<<: [*public, *to-rates]}}
    - expect: {status: {$current: true}}
    - check: {}
