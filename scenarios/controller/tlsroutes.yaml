apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: tlsroutes
  labels: {suite: controller}
spec:
  features: [TLSRoute]
  requires: [tlsroutes.v1.gateway.networking.k8s.io]
  parallel: true
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
    tlsPort: {default: 8443, defaultUnless: port}
  definitions:
  - &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}}
  - &class {gatewayClassName: "${gatewayClass}"}
  - &http
    name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
  - &passthrough
    name: passthrough
    protocol: TLS
    port: ${tlsPort}
    hostname: "passthrough.${namespace}.example.com"
    tls: {mode: Passthrough}
  - &terminate
    name: terminate
    protocol: TLS
    port: ${tlsPort}
    hostname: "terminate.${namespace}.example.com"
    tls: {mode: Terminate, certificateRefs: [{name: certificate}]}
  - &httproute {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: rates}}
  - &tlsroute {apiVersion: gateway.networking.k8s.io/v1, kind: TLSRoute, metadata: {name: rates}}
  - &public {parentRefs: [{name: public}]}
  - &to-rates {rules: [{backendRefs: [{name: rates, port: 8080}]}]}
  - &to-second-namespace {rules: [{backendRefs: [{name: rates, namespace: "${namespace}-b", port: 8080}]}]}
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &rejected {type: Accepted, status: "False"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-permitted {type: ResolvedRefs, status: "False", reason: RefNotPermitted}
  - &not-allowed {type: Accepted, status: "False", reason: NotAllowedByListeners}
  - &no-parent {type: Accepted, status: "False", reason: NoMatchingParent}
  - &hostnames {hostnames: ["passthrough.${namespace}.example.com"]}
  - &passthrough-gateway
    apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*passthrough]}}]}
  - &only-tlsroute {$len: 1, $contains: [{kind: TLSRoute}]}
  steps:
  - apply: {file: objects/backend.yaml}
  cases:
  - name: tlsroute-is-accepted
    description: A route on a listener that passes TLS through is accepted and counted.
    rule: "GW-5: each parentRef that resolves gets its own entry"
    steps:
    - *passthrough-gateway
    - apply: {objects: [{<<: *tlsroute, spec: {<<: [*public, *hostnames, *to-rates]}}]}
    - expect: {status: {parents: [{conditions: [*accepted, *resolved]}]}}
    - expect: {object: gateway/public, status: {listeners: [{attachedRoutes: 1, supportedKinds: [{kind: TLSRoute}]}]}}

  - name: tlsroute-reports-a-missing-backend
    description: A route to a Service that does not exist has ResolvedRefs=False.
    rule: "BackendRef: a backend that cannot be used gives ResolvedRefs=False, with the reason"
    counterparts: [tlsroute-invalid-backendref-nonexistent]
    steps:
    - *passthrough-gateway
    - apply:
        objects:
        - {<<: *tlsroute, spec: {<<: [*public, *hostnames], rules: [{backendRefs: [{name: nowhere, port: 8080}]}]}}
    - expect: {status: {parents: [{conditions: [{<<: *unresolved, reason: BackendNotFound}]}]}}

  - name: tlsroute-reports-an-unknown-backend-kind
    description: A route to a backend of an unknown kind has ResolvedRefs=False.
    rule: "BackendRef: a backend that cannot be used gives ResolvedRefs=False, with the reason"
    counterparts: [tlsroute-invalid-backendref-unknown-kind]
    steps:
    - *passthrough-gateway
    - apply:
        objects:
        - <<: *tlsroute
          spec: {<<: [*public, *hostnames], rules: [{backendRefs: [{group: example.com, kind: Bucket, name: rates, port: 8080}]}]}
    - expect: {status: {parents: [{conditions: [{<<: *unresolved, reason: InvalidKind}]}]}}

  - name: tlsroute-ignores-grants-for-others
    description: A grant that is wrong in any one field does not resolve a backend.
    features: [ReferenceGrant]
    rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
    counterparts: [tlsroute-invalid-reference-grant]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply: {file: objects/wrong-grants.yaml}
    - *passthrough-gateway
    - apply: {objects: [{<<: *tlsroute, spec: {<<: [*public, *hostnames, *to-second-namespace]}}]}
    - expect: {status: {parents: [{conditions: [*not-permitted]}]}}

  - name: tlsroute-needs-a-matching-hostname
    description: A route whose hostname is not the listener's is not accepted.
    rule: "Listener.hostname: a route attaches only where hostnames intersect"
    counterparts: [tlsroute-invalid-no-matching-listener-hostname]
    steps:
    - *passthrough-gateway
    - apply: {objects: [{<<: *tlsroute, spec: {<<: [*public, *to-rates], hostnames: [other.example.org]}}]}
    - expect: {status: {parents: [{conditions: [{<<: *rejected, reason: NoMatchingListenerHostname}]}]}}
    - expect: {object: gateway/public, status: {listeners: [{attachedRoutes: 0}]}}

  - name: tlsroute-needs-a-tls-listener
    description: A route for an HTTP listener, or for one that does not exist, is not accepted.
    rule: "AllowedRoutes: a route that no listener allows is not accepted"
    counterparts: [tlsroute-invalid-no-matching-listener]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [{<<: *http, hostname: "passthrough.${namespace}.example.com"}]}}
        - <<: *tlsroute
          metadata: {name: lost}
          spec: {<<: [*hostnames, *to-rates], parentRefs: [{name: public, sectionName: nowhere}]}
        - {<<: *tlsroute, spec: {<<: [*public, *hostnames, *to-rates]}}
    - expect: {status: {parents: [{conditions: [*not-allowed]}]}}
    - expect: {object: tlsroute/lost, status: {parents: [{conditions: [*no-parent]}]}}

  - name: httproute-is-not-allowed-on-a-tls-listener
    description: An HTTPRoute for a Gateway that has only a TLS listener is not accepted.
    features: [HTTPRoute]
    rule: "AllowedRoutes: a route that no listener allows is not accepted"
    counterparts: [httproute-disallowed-kind]
    steps:
    - *passthrough-gateway
    - apply: {objects: [{<<: *httproute, spec: {<<: [*public, *to-rates]}}]}
    - expect: {status: {parents: [{conditions: [*not-allowed]}]}}
    - expect: {object: gateway/public, status: {listeners: [{attachedRoutes: 0}]}}

  - name: tls-listener-lists-only-kinds-that-fit
    description: A TLS listener that also asks for UDPRoute says that it cannot, and lists TLSRoute.
    rule: "GW-28: supportedKinds omits unsupported kinds, and asking for one gives InvalidRouteKinds"
    counterparts: [tlsroute-listener-passthrough-supported-kinds]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            listeners:
            - {<<: *passthrough, allowedRoutes: {kinds: [{kind: UDPRoute}, {kind: TLSRoute}]}}
    - expect:
        status: {listeners: [{supportedKinds: *only-tlsroute, conditions: [{<<: *unresolved, reason: InvalidRouteKinds}]}]}

  - name: tls-listener-terminates
    description: A TLS listener that terminates is accepted, and supports TLSRoute.
    features: [TLSRouteModeTerminate]
    rule: "ListenerTLSConfig.mode: a TLS listener supports TLSRoute in each mode that the controller has"
    counterparts: [tlsroute-listener-terminate-supported-kinds]
    steps:
    - apply: {file: objects/certificates.yaml}
    - apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*terminate]}}]}
    - expect:
        status: {listeners: [{supportedKinds: [{kind: TLSRoute}], conditions: [{<<: *accepted, reason: Accepted}]}]}

  - name: tls-listeners-mix-modes-on-one-port
    description: Two TLS listeners with different modes share a port, and each gets its route.
    features: [TLSRouteModeTerminate, TLSRouteModeMixed]
    rule: "ListenerTLSConfig.mode: a TLS listener supports TLSRoute in each mode that the controller has"
    counterparts: [tlsroute-mixed-termination-same-namespace]
    steps:
    - apply: {file: objects/certificates.yaml}
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*terminate, *passthrough]}}
        - {<<: *tlsroute, spec: {<<: [*public, *hostnames, *to-rates]}}
        - <<: *tlsroute
          metadata: {name: terminated}
          spec: {<<: [*public, *to-rates], hostnames: ["terminate.${namespace}.example.com"]}
    - expect:
        object: gateway/public
        status:
          listeners:
          - {name: terminate, attachedRoutes: 1, conditions: [*accepted]}
          - {name: passthrough, attachedRoutes: 1, conditions: [*accepted]}

  - name: tls-listener-says-that-it-cannot-terminate
    description: A controller that cannot terminate TLS rejects a listener that asks for it.
    features: ["!TLSRouteModeTerminate"]
    rule: "ListenerReasonUnsupportedValue: a mode that is not supported rejects the listener"
    counterparts: [tlsroute-listener-terminate-not-supported]
    steps:
    - apply: {file: objects/certificates.yaml}
    - apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*terminate]}}]}
    - expect: {status: {listeners: [{attachedRoutes: 0, conditions: [{<<: *rejected, reason: UnsupportedValue}]}]}}

  - name: tls-listeners-say-that-they-cannot-mix
    description: A controller that cannot mix modes on a port rejects both listeners.
    features: [TLSRouteModeTerminate, "!TLSRouteModeMixed"]
    rule: "ListenerReasonProtocolConflict: listeners that cannot share their port are all rejected"
    counterparts: [tlsroute-listener-mixed-termination-not-supported]
    steps:
    - apply: {file: objects/certificates.yaml}
    - apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*terminate, *passthrough]}}]}
    - expect:
        status:
          listeners:
          - {name: terminate, conditions: [{<<: *rejected, reason: ProtocolConflict}]}
          - {name: passthrough, conditions: [{<<: *rejected, reason: ProtocolConflict}]}

  - name: tlsroute-passes-check
    description: A TLSRoute's status breaks no rule of `check`.
    rule: "every rule of `kubectl statusagg check`"
    steps:
    - *passthrough-gateway
    - apply: {objects: [{<<: *tlsroute, spec: {<<: [*public, *hostnames, *to-rates]}}]}
    - expect: {status: {$current: true}}
    - check: {}
