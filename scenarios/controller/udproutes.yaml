apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: udproutes
  labels: {suite: controller}
spec:
  features: [UDPRoute]
  requires: [udproutes.v1.gateway.networking.k8s.io]
  parallel: true
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
    udpPort: {default: 5300, defaultUnless: port}
    secondUdpPort: {default: 5301, defaultUnless: port}
  definitions:
  - &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}}
  - &class {gatewayClassName: "${gatewayClass}"}
  - &http
    name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
  - &udp
    name: udp
    protocol: UDP
    port: ${udpPort}
  - &second-udp
    name: second
    protocol: UDP
    port: ${secondUdpPort}
  - &udproute {apiVersion: gateway.networking.k8s.io/v1, kind: UDPRoute, metadata: {name: rates}}
  - &public {parentRefs: [{name: public}]}
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-permitted {type: ResolvedRefs, status: "False", reason: RefNotPermitted}
  - &not-allowed {type: Accepted, status: "False", reason: NotAllowedByListeners}
  - &to-rates {rules: [{backendRefs: [{name: rates, port: 5353}]}]}
  - &to-second-namespace {rules: [{backendRefs: [{name: rates, namespace: "${namespace}-b", port: 5353}]}]}
  - &one-listener
    apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*udp]}}]}
  - &by-port
    name: public
    port: ${udpPort}
  steps:
  - apply: {file: objects/udp-backend.yaml}
  cases:
  - name: udproute-reports-a-missing-backend
    description: A route to a Service that does not exist has ResolvedRefs=False.
    rule: "BackendRef: a backend that cannot be used gives ResolvedRefs=False, with the reason"
    counterparts: [udproute-invalid-backendref-nonexistent]
    steps:
    - *one-listener
    - apply: {objects: [{<<: *udproute, spec: {<<: *public, rules: [{backendRefs: [{name: nowhere, port: 5353}]}]}}]}
    - expect: {status: {parents: [{conditions: [{<<: *unresolved, reason: BackendNotFound}]}]}}

  - name: udproute-needs-a-grant-for-a-backend
    description: A route to a Service in another namespace is not resolved without a grant.
    features: [ReferenceGrant]
    rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
    counterparts: [udproute-invalid-cross-namespace-backend-ref]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - *one-listener
    - apply: {objects: [{<<: *udproute, spec: {<<: [*public, *to-second-namespace]}}]}
    - expect: {status: {parents: [{conditions: [*not-permitted]}]}}

  - name: udproute-follows-its-grant
    description: A backend is resolved while a grant permits it, and no longer once the grant is deleted.
    features: [ReferenceGrant]
    rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
    counterparts: [udproute-reference-grant]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply: {file: objects/grant.yaml}
    - *one-listener
    - apply: {objects: [{<<: *udproute, spec: {<<: [*public, *to-second-namespace]}}]}
    - expect: {status: {parents: [{conditions: [*accepted, *resolved]}]}}
    - delete: {object: referencegrant/grant, namespace: "${namespace}-b"}
    - expect: {status: {parents: [{conditions: [*not-permitted]}]}}

  - name: udproute-needs-a-udp-listener
    description: A route for an HTTP listener is not accepted.
    rule: "AllowedRoutes: a route that no listener allows is not accepted"
    counterparts: [udproute-not-allowed-by-listeners]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - {<<: *udproute, spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: http}]}}
    - expect: {status: {parents: [{conditions: [*not-allowed]}]}}

  - name: udproutes-share-a-listener
    description: Two routes for one listener are both accepted and counted.
    rule: "GW-27: attachedRoutes counts the routes that are attached and accepted"
    counterparts: [udproute-multiple-routes-attachment]
    steps:
    - *one-listener
    - apply:
        objects:
        - {<<: *udproute, metadata: {name: older}, spec: {<<: [*public, *to-rates]}}
        - {<<: *udproute, spec: {<<: [*public, *to-rates]}}
    - expect: {status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: udproute/older, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: gateway/public, status: {listeners: [{attachedRoutes: 2, supportedKinds: [{kind: UDPRoute}]}]}}

  - name: udproute-attaches-to-every-listener
    description: A route that names no section and no port counts on every listener.
    rule: "GW-27: attachedRoutes counts the routes that are attached and accepted"
    counterparts: [udproute-parentref-attach-all-listeners]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*udp, *second-udp]}}
        - {<<: *udproute, spec: {<<: [*public, *to-rates]}}
    - expect: {status: {parents: [{conditions: [*accepted]}]}}
    - expect:
        object: gateway/public
        status:
          listeners:
          - {name: udp, attachedRoutes: 1}
          - {name: second, attachedRoutes: 1}

  - name: udproute-attaches-by-port-or-section
    description: A route chooses its listener by port, by name or by both.
    rule: "ParentReference: sectionName and port each select listeners"
    counterparts: [udproute-parentref-port-and-section-name]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*udp, *second-udp]}}
        - {<<: *udproute, metadata: {name: port}, spec: {<<: *to-rates, parentRefs: [*by-port]}}
        - <<: *udproute
          metadata: {name: section}
          spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: second}]}
        - {<<: *udproute, metadata: {name: both}, spec: {<<: *to-rates, parentRefs: [{<<: *by-port, sectionName: udp}]}}
    - expect: {object: udproute/port, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: udproute/section, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: udproute/both, status: {parents: [{conditions: [*accepted]}]}}
    - expect:
        object: gateway/public
        status:
          listeners:
          - {name: udp, attachedRoutes: 2}
          - {name: second, attachedRoutes: 1}

  - name: udproute-passes-check
    description: A UDPRoute's status breaks no rule of `check`.
    rule: "every rule of `kubectl statusagg check`"
    steps:
    - *one-listener
    - apply: {objects: [{<<: *udproute, spec: {<<: [*public, *to-rates]}}]}
    - expect: {status: {$current: true}}
    - check: {}
