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
  status:
    addresses:
    - type: IPAddress
      value: 192.0.2.2
    conditions:
    - lastTransitionTime: '2026-12-01T09:30:00Z'
      message: ''
      observedGeneration: 1
      reason: Accepted
      status: 'True'
      type: Accepted
    - lastTransitionTime: '2026-12-01T09:30:00Z'
      message: ''
      observedGeneration: 1
      reason: Programmed
      status: 'True'
      type: Programmed
    listeners:
    - attachedRoutes: 2
      conditions:
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: Accepted
        status: 'True'
        type: Accepted
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: Programmed
        status: 'True'
        type: Programmed
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: ResolvedRefs
        status: 'True'
        type: ResolvedRefs
      name: http
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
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
      - group: ''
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
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: Accepted
        status: 'True'
        type: Accepted
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: ResolvedRefs
        status: 'True'
        type: ResolvedRefs
      controllerName: example.com/edge-controller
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
      - group: ''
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
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: Accepted
        status: 'True'
        type: Accepted
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: Service shop/checkout not found
        observedGeneration: 1
        reason: BackendNotFound
        status: 'False'
        type: ResolvedRefs
      controllerName: example.com/edge-controller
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
        group: ''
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
      - lastTransitionTime: '2026-12-01T09:30:00Z'
        message: ''
        observedGeneration: 1
        reason: Accepted
        status: 'True'
        type: Accepted
      controllerName: example.com/edge-controller
kind: List
