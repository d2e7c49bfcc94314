apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: tcproutes
  labels: {suite: controller}
spec:
  features: [TCPRoute]
  requires: [tcproutes.v1.gateway.networking.k8s.io]
  parallel: true
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
    tcpPort: {default: 9000, defaultUnless: port}
    secondTcpPort: {default: 9001, defaultUnless: port}
  definitions:
  - &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}}
  - &class {gatewayClassName: "${gatewayClass}"}
  - &http
    name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
  - &tcp
    name: tcp
    protocol: TCP
    port: ${tcpPort}
  - &second-tcp
    name: second
    protocol: TCP
    port: ${secondTcpPort}
  - &tcproute {apiVersion: gateway.networking.k8s.io/v1, kind: TCPRoute, metadata: {name: rates}}
  - &public {parentRefs: [{name: public}]}
  - &to-rates {rules: [{backendRefs: [{name: rates, port: 8080}]}]}
  - &to-second-namespace {rules: [{backendRefs: [{name: rates, namespace: "${namespace}-b", port: 8080}]}]}
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-permitted {type: ResolvedRefs, status: "False", reason: RefNotPermitted}
  - &not-allowed {type: Accepted, status: "False", reason: NotAllowedByListeners}
  - &one-listener
    apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*tcp]}}]}
  - &by-port
    name: public
    port: ${tcpPort}
  steps:
  - apply: {file: objects/backend.yaml}
  cases:
  - name: tcproute-reports-a-missing-backend
    description: A route to a Service that does not exist has ResolvedRefs=False.
    rule: "BackendRef: a backend that cannot be used gives ResolvedRefs=False, with the reason"
    counterparts: [tcproute-invalid-backendref-nonexistent]
    steps:
    - *one-listener
    - apply: {objects: [{<<: *tcproute, spec: {<<: *public, rules: [{backendRefs: [{name: nowhere, port: 8080}]}]}}]}
    - expect: {status: {parents: [{conditions: [{<<: *unresolved, reason: BackendNotFound}]}]}}

  - name: tcproute-needs-a-grant-for-a-backend
    description: A route to a Service in another namespace is not resolved without a grant.
    features: [ReferenceGrant]
    rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
    counterparts: [tcproute-invalid-cross-namespace-backend-ref]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - *one-listener
    - apply: {objects: [{<<: *tcproute, spec: {<<: [*public, *to-second-namespace]}}]}
    - expect: {status: {parents: [{conditions: [*not-permitted]}]}}

  - name: tcproute-follows-its-grant
    description: A backend is resolved while a grant permits it, and no longer once the grant is deleted.
    features: [ReferenceGrant]
    rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
    counterparts: [tcproute-reference-grant]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply: {file: objects/grant.yaml}
    - *one-listener
    - apply: {objects: [{<<: *tcproute, spec: {<<: [*public, *to-second-namespace]}}]}
    - expect: {status: {parents: [{conditions: [*accepted, *resolved]}]}}
    - delete: {object: referencegrant/grant, namespace: "${namespace}-b"}
    - expect: {status: {parents: [{conditions: [*not-permitted]}]}}

  - name: tcproute-needs-a-tcp-listener
    description: A route for an HTTP listener is not accepted.
    rule: "AllowedRoutes: a route that no listener allows is not accepted"
    counterparts: [tcproute-invalid-non-tcp-listener]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - {<<: *tcproute, spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: http}]}}
    - expect: {status: {parents: [{conditions: [*not-allowed]}]}}

  - name: tcproutes-share-a-listener
    description: Two routes for one listener are both accepted and counted.
    rule: "GW-27: attachedRoutes counts the routes that are attached and accepted"
    counterparts: [tcproute-multiple-routes-attachment]
    steps:
    - *one-listener
    - apply:
        objects:
        - {<<: *tcproute, metadata: {name: older}, spec: {<<: [*public, *to-rates]}}
        - {<<: *tcproute, spec: {<<: [*public, *to-rates]}}
    - expect: {status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: tcproute/older, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: gateway/public, status: {listeners: [{attachedRoutes: 2, supportedKinds: [{kind: TCPRoute}]}]}}

  - name: tcproute-attaches-to-every-listener
    description: A route that names no section and no port counts on every listener.
    rule: "GW-27: attachedRoutes counts the routes that are attached and accepted"
    counterparts: [tcproute-parentref-attach-all]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*tcp, *second-tcp]}}
        - {<<: *tcproute, spec: {<<: [*public, *to-rates]}}
    - expect: {status: {parents: [{conditions: [*accepted]}]}}
    - expect:
        object: gateway/public
        status:
          listeners:
          - {name: tcp, attachedRoutes: 1}
          - {name: second, attachedRoutes: 1}

  - name: tcproute-attaches-by-port-or-section
    description: A route chooses its listener by port, by name or by both.
    rule: "ParentReference: sectionName and port each select listeners"
    counterparts: [tcproute-parentref-port-and-section-name]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*tcp, *second-tcp]}}
        - {<<: *tcproute, metadata: {name: port}, spec: {<<: *to-rates, parentRefs: [*by-port]}}
        - <<: *tcproute
          metadata: {name: section}
          spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: second}]}
        - {<<: *tcproute, metadata: {name: both}, spec: {<<: *to-rates, parentRefs: [{<<: *by-port, sectionName: tcp}]}}
    - expect: {object: tcproute/port, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: tcproute/section, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: tcproute/both, status: {parents: [{conditions: [*accepted]}]}}
    - expect:
        object: gateway/public
        status:
          listeners:
          - {name: tcp, attachedRoutes: 2}
          - {name: second, attachedRoutes: 1}

  - name: tcproute-passes-check
    description: A TCPRoute's status breaks no rule of `check`.
    rule: "every rule of `kubectl statusagg check`"
    steps:
    - *one-listener
    - apply: {objects: [{<<: *tcproute, spec: {<<: [*public, *to-rates]}}]}
    - expect: {status: {$current: true}}
    - check: {}
