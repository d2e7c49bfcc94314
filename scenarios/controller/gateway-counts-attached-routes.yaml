apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-counts-attached-routes
  labels: {suite: controller}
spec:
  description: A listener counts the route that is attached to it, and stops when the route is deleted.
  features: [Gateway, HTTPRoute]
  rule: "GW-27: attachedRoutes counts the routes that are attached and accepted"
  counterparts: [gateway-with-attached-routes]
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: ../objects/httproute.yaml}
  - expect: {object: gateway/public, status: {listeners: [{name: http, attachedRoutes: 1}]}}
  - delete: {object: httproute/rates}
  - expect: {object: gateway/public, status: {listeners: [{name: http, attachedRoutes: 0}]}}
