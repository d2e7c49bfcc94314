apiVersion: v1
items:
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata:
    generation: 1
    name: public
    namespace: shop
  spec:
    gatewayClassName: edge
    listeners:
    - allowedRoutes:
        namespaces:
          from: Same
      name: http
      port: 80
      protocol: HTTP
  status: {}
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    generation: 1
    name: catalog
    namespace: shop
  spec:
    parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: public
    rules:
    - backendRefs:
      - group: ""
        kind: Service
        name: catalog
        port: 8080
        weight: 1
      matches:
      - path:
          type: PathPrefix
          value: /catalog
  status:
    parents:
    - conditions:
      - lastTransitionTime: "2026-12-26T11:35:18Z"
        message: Initialized by statusagg; waiting for a controller
        reason: Pending
        status: Unknown
        type: Accepted
      - lastTransitionTime: "2026-12-26T11:35:18Z"
        message: Initialized by statusagg; waiting for a controller
        reason: Pending
        status: Unknown
        type: ResolvedRefs
      controllerName: statusagg.io/aggregator
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: public
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    generation: 1
    name: checkout
    namespace: shop
  spec:
    parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: public
    rules:
    - backendRefs:
      - group: ""
        kind: Service
        name: checkout
        port: 8080
        weight: 1
      matches:
      - path:
          type: PathPrefix
          value: /checkout
  status:
    parents:
    - conditions:
      - lastTransitionTime: "2026-12-26T11:35:18Z"
        message: Initialized by statusagg; waiting for a controller
        reason: Pending
        status: Unknown
        type: Accepted
      - lastTransitionTime: "2026-12-26T11:35:18Z"
        message: Initialized by statusagg; waiting for a controller
        reason: Pending
        status: Unknown
        type: ResolvedRefs
      controllerName: statusagg.io/aggregator
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: public
- apiVersion: gateway.envoyproxy.io/v1alpha1
  kind: SecurityPolicy
  metadata:
    generation: 1
    name: staff-only
    namespace: shop
  spec:
    basicAuth:
      users:
        group: ""
        kind: Secret
        name: staff
    targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: catalog
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: public
        namespace: shop
      conditions:
      - lastTransitionTime: "2026-12-26T11:35:18Z"
        message: Initialized by statusagg; waiting for a controller
        reason: Pending
        status: Unknown
        type: Accepted
      controllerName: statusagg.io/aggregator
kind: List
