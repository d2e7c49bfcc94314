# The Gateway API. The required conditions are the Gateway API's summary types (GW-13),
# and the defaults are those of its v1.6 CRDs.
rules:
- target: {group: gateway.networking.k8s.io, kind: TCPRoute}
  shape: route
  conditions: &route {Accepted: required, ResolvedRefs: required}
  specDefaults: &references
    spec.parentRefs[].group: gateway.networking.k8s.io
    spec.parentRefs[].kind: Gateway
    spec.rules[].backendRefs[].group: ""
    spec.rules[].backendRefs[].kind: Service
    spec.rules[].backendRefs[].weight: 1

- target: {group: gateway.networking.k8s.io, kind: UDPRoute}
  shape: route
  conditions: *route
  specDefaults: *references

- target: {group: gateway.networking.k8s.io, kind: TLSRoute}
  shape: route
  conditions: *route
  specDefaults: *references

- target: {group: gateway.networking.k8s.io, kind: GRPCRoute}
  shape: route
  conditions: *route
  specDefaults:
    <<: *references
    spec.rules[].backendRefs[].filters[].requestMirror.backendRef.group: ""
    spec.rules[].backendRefs[].filters[].requestMirror.backendRef.kind: Service
    spec.rules[].backendRefs[].filters[].requestMirror.fraction.denominator: 100
    spec.rules[].filters[].requestMirror.backendRef.group: ""
    spec.rules[].filters[].requestMirror.backendRef.kind: Service
    spec.rules[].filters[].requestMirror.fraction.denominator: 100
    spec.rules[].matches[].headers[].type: Exact
    spec.rules[].matches[].method.type: Exact

- target: {group: gateway.networking.k8s.io, kind: HTTPRoute}
  shape: route
  conditions: *route
  specDefaults:
    <<: *references
    spec.rules: [{}]
    spec.rules[].backendRefs[].filters[].cors.maxAge: 5
    spec.rules[].backendRefs[].filters[].requestMirror.backendRef.group: ""
    spec.rules[].backendRefs[].filters[].requestMirror.backendRef.kind: Service
    spec.rules[].backendRefs[].filters[].requestMirror.fraction.denominator: 100
    spec.rules[].backendRefs[].filters[].requestRedirect.statusCode: 302
    spec.rules[].filters[].cors.maxAge: 5
    spec.rules[].filters[].requestMirror.backendRef.group: ""
    spec.rules[].filters[].requestMirror.backendRef.kind: Service
    spec.rules[].filters[].requestMirror.fraction.denominator: 100
    spec.rules[].filters[].requestRedirect.statusCode: 302
    spec.rules[].matches: [{}]
    spec.rules[].matches[].headers[].type: Exact
    spec.rules[].matches[].path: {}
    spec.rules[].matches[].path.type: PathPrefix
    spec.rules[].matches[].path.value: /
    spec.rules[].matches[].queryParams[].type: Exact

- target: {group: gateway.networking.k8s.io, kind: BackendTLSPolicy}
  shape: policy
  conditions: {Accepted: required}
  specDefaults: {}

- target: {group: gateway.networking.k8s.io, kind: GatewayClass}
  shape: gateway
  conditions: {Accepted: required, SupportedVersion: optional}
  specDefaults: {}
  fields:
    status.supportedFeatures: intersection

- target: {group: gateway.networking.k8s.io, kind: Gateway}
  shape: gateway
  conditions: {Accepted: required, Programmed: required, InsecureFrontendValidationMode: notice}
  listenerConditions: &listener {Accepted: required, Programmed: required, ResolvedRefs: required}
  specDefaults:
    <<: &listenerDefaults
      spec.listeners[].allowedRoutes: {}
      spec.listeners[].allowedRoutes.kinds[].group: gateway.networking.k8s.io
      spec.listeners[].allowedRoutes.namespaces: {}
      spec.listeners[].allowedRoutes.namespaces.from: Same
      spec.listeners[].tls.certificateRefs[].group: ""
      spec.listeners[].tls.certificateRefs[].kind: Secret
      spec.listeners[].tls.mode: Terminate
    spec.addresses[].type: IPAddress
    spec.allowedListeners.namespaces: {}
    spec.allowedListeners.namespaces.from: None
    spec.tls.backend.clientCertificateRef.group: ""
    spec.tls.backend.clientCertificateRef.kind: Secret
    spec.tls.frontend.default.validation.mode: AllowValidOnly
    spec.tls.frontend.perPort[].tls.validation.mode: AllowValidOnly
  fields:
    <<: &listenerFields
      status.listeners[].attachedRoutes: max
      status.listeners[].supportedKinds: intersection
    status.addresses: addresses
    status.attachedListenerSets: max

- target: {group: gateway.networking.k8s.io, kind: ListenerSet}
  shape: gateway
  conditions: {Accepted: required, Programmed: required}
  listenerConditions: *listener
  specDefaults:
    <<: *listenerDefaults
    spec.parentRef.group: gateway.networking.k8s.io
    spec.parentRef.kind: Gateway
  fields: *listenerFields

fixtures:
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  cases: &routes
  - {verdict: Healthy, spec: &parent {parentRefs: [{name: public}]}, status: {parents: [{to: public, conditions: [Accepted=True, ResolvedRefs=True]}]}}
  - {verdict: Unknown, spec: *parent, status: {parents: [{to: public, conditions: [Accepted=True]}]}}
  - {verdict: Failing, spec: *parent, status: {parents: [{to: public, conditions: [Accepted=True, ResolvedRefs=False BackendNotFound]}]}}
- {apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, cases: *routes}
- {apiVersion: gateway.networking.k8s.io/v1, kind: TLSRoute, cases: *routes}
- {apiVersion: gateway.networking.k8s.io/v1, kind: TCPRoute, cases: *routes}
- {apiVersion: gateway.networking.k8s.io/v1, kind: UDPRoute, cases: *routes}
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  cases:
  - {verdict: Healthy, status: {ancestors: [{to: public, conditions: [Accepted=True]}]}}
  - {verdict: Failing, status: {ancestors: [{to: public, conditions: [Accepted=False Conflicted]}]}}
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  cases:
  - {verdict: Healthy, status: {conditions: [Accepted=True]}}
  - {verdict: Failing, status: {conditions: [Accepted=True, SupportedVersion=False UnsupportedVersion]}}
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  cases: &gateways
  - {verdict: Healthy, status: {conditions: [Accepted=True, Programmed=True]}}
  - {verdict: Unknown, spec: {listeners: [{name: http}]}, status: {conditions: [Accepted=True, Programmed=True]}}
  - {verdict: Failing, status: {conditions: [Accepted=True, Programmed=False AddressNotAssigned]}}
- {apiVersion: gateway.networking.k8s.io/v1, kind: ListenerSet, cases: *gateways}
