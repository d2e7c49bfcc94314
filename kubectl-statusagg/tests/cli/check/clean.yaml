# One object of each shape, on which every rule is applied and finds nothing. Tests break one thing in it.
parts:
  - &accepted {type: Accepted, status: "True", reason: Accepted, message: "", observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
  - &programmed {<<: *accepted, type: Programmed, reason: Programmed}
  - &resolved {<<: *accepted, type: ResolvedRefs, reason: ResolvedRefs}
  - &metadata {namespace: shop, generation: 2, creationTimestamp: "2026-01-01T00:00:00Z"}
objects:
  class:
    apiVersion: gateway.networking.k8s.io/v1
    kind: GatewayClass
    metadata: {name: edge, generation: 2}
    spec: {controllerName: example.com/edge}
    status:
      conditions: [*accepted, {<<: *accepted, type: SupportedVersion, reason: SupportedVersion}]
      supportedFeatures: [{name: GRPCRoute}, {name: Gateway}, {name: HTTPRoute}]
  gateway:
    apiVersion: gateway.networking.k8s.io/v1
    kind: Gateway
    metadata: {<<: *metadata, name: public}
    spec:
      gatewayClassName: edge
      listeners: [{name: http, port: 80, protocol: HTTP}]
    status:
      addresses: [{value: 192.0.2.1}]
      conditions: [*accepted, *programmed]
      listeners:
      - {name: http, attachedRoutes: 1, supportedKinds: [{kind: HTTPRoute}], conditions: [*accepted, *programmed, *resolved]}
  route:
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: {<<: *metadata, name: rates}
    spec:
      parentRefs: [{name: public, sectionName: http}]
      rules: [{name: all, backendRefs: [{name: rates, port: 8080}]}]
    status:
      parents:
      - {parentRef: {name: public, sectionName: http}, controllerName: example.com/edge, conditions: [*accepted, *resolved]}
  policy:
    apiVersion: gateway.envoyproxy.io/v1alpha1
    kind: SecurityPolicy
    metadata: {<<: *metadata, name: auth}
    spec:
      targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: rates}]
    status:
      ancestors:
      - {ancestorRef: {name: public}, controllerName: example.com/edge, conditions: [*accepted]}
  crd:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: securitypolicies.gateway.envoyproxy.io
      labels: {gateway.networking.k8s.io/policy: Direct}
