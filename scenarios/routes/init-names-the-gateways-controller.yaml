apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-names-the-gateways-controller
  labels: {suite: routes}
spec:
  description: >-
    A placeholder carries the controller of its Gateway's class, so that the real controller takes it over.
  requires: [httproutes.gateway.networking.k8s.io, gateways.gateway.networking.k8s.io, gatewayclasses.gateway.networking.k8s.io]
  steps:
  - apply:
      cluster: hub
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: GatewayClass
        metadata: {name: "${namespace}"}
        spec: {controllerName: example.com/hotel}
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: my-hotel}
        spec:
          gatewayClassName: ${namespace}
          listeners: [{name: http, protocol: HTTP, port: 80}]
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: my-hotel, sectionName: http}]
  - run: {args: [init, httproute/rates]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: my-hotel, sectionName: http}
            controllerName: example.com/hotel
            conditions:
            - {type: Accepted, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
