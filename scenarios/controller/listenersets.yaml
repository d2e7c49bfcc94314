apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: listenersets
  labels: {suite: controller}
spec:
  features: [ListenerSet]
  requires: [listenersets.gateway.networking.k8s.io]
  parallel: true
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
    httpsPort: {default: 443, defaultUnless: port}
  definitions:
  - &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}}
  - &class {gatewayClassName: "${gatewayClass}"}
  - &http
    name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
  - &https
    name: https
    protocol: HTTPS
    port: ${httpsPort}
    hostname: "https.${namespace}.example.com"
    tls: {certificateRefs: [{name: certificate}]}
  - &httproute {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: rates}}
  - &public {parentRefs: [{name: public}]}
  - &to-rates {rules: [{backendRefs: [{name: rates, port: 8080}]}]}
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &rejected {type: Accepted, status: "False"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-programmed {type: Programmed, status: "False"}
  - &not-permitted {type: ResolvedRefs, status: "False", reason: RefNotPermitted}
  - &not-allowed {type: Accepted, status: "False", reason: NotAllowedByListeners}
  - &no-parent {type: Accepted, status: "False", reason: NoMatchingParent}
  - &set {apiVersion: gateway.networking.k8s.io/v1, kind: ListenerSet, metadata: {name: extra}}
  - &child {parentRef: {name: public, namespace: "${namespace}"}}
  - &shop {<<: *http, name: shop, hostname: "shop.${namespace}.example.com"}
  - &tcp
    name: tcp
    protocol: TCP
    port: ${port}
  - &open-gateway
    apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*http], allowedListeners: {namespaces: {from: All}}}}]}
  - &set-ref {kind: ListenerSet, name: extra, namespace: "${namespace}"}
  - &on-set {parentRefs: [*set-ref]}
  - &refused [{<<: *rejected, reason: NotAllowed}, {<<: *not-programmed, reason: NotAllowed}]
  - &invalid [{<<: *rejected, reason: ListenersNotValid}, {<<: *not-programmed, reason: ListenersNotValid}]
  cases:
  - name: listenerset-is-not-allowed-by-default
    description: A Gateway that says nothing of ListenerSets takes none.
    rule: "AllowedListeners: a Gateway takes only the ListenerSets that it allows"
    counterparts: [listenerset-default-not-allowed]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
    - expect: {object: listenerset/extra, status: {conditions: *refused}}
    - expect: {object: gateway/public, status: {attachedListenerSets: {$anyOf: [0, null]}, conditions: [*accepted]}}

  - name: listenerset-is-not-allowed-from-none
    description: A Gateway that allows ListenerSets from no namespace takes none.
    rule: "AllowedListeners: a Gateway takes only the ListenerSets that it allows"
    counterparts: [listenerset-allowed-namespace-none]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http], allowedListeners: {namespaces: {from: None}}}}
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
    - expect: {object: listenerset/extra, status: {conditions: *refused}}
    - expect: {object: gateway/public, status: {attachedListenerSets: {$anyOf: [0, null]}, conditions: [*accepted]}}

  - name: listenerset-is-allowed-from-the-same-namespace
    description: A Gateway that allows its own namespace takes a ListenerSet from there, and no other.
    rule: "AllowedListeners: a Gateway takes only the ListenerSets that it allows"
    counterparts: [listenerset-allowed-namespace-same]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http], allowedListeners: {namespaces: {from: Same}}}}
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
        - <<: *set
          metadata: {name: extra, namespace: "${namespace}-b"}
          spec: {<<: *child, listeners: [{<<: *shop, name: guest, hostname: "guest.${namespace}.example.com"}]}
    - expect:
        object: listenerset/extra
        status: {conditions: [*accepted, {type: Programmed}], listeners: [{conditions: [*accepted, *resolved]}]}
    - expect: {object: listenerset/extra, namespace: "${namespace}-b", status: {conditions: *refused}}
    - expect: {object: gateway/public, status: {attachedListenerSets: 1, conditions: [*accepted]}}

  - name: listenerset-is-allowed-by-a-selector
    description: A Gateway that selects namespaces takes a ListenerSet from those, and no other.
    rule: "AllowedListeners: a Gateway takes only the ListenerSets that it allows"
    counterparts: [listenerset-allowed-namespace-selector]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            allowedListeners: {namespaces: {from: Selector, selector: {matchLabels: {guest-of: "${namespace}"}}}}
            listeners: [*http]
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
        - <<: *set
          metadata: {name: extra, namespace: "${namespace}-b"}
          spec: {<<: *child, listeners: [{<<: *shop, name: guest, hostname: "guest.${namespace}.example.com"}]}
    - expect:
        object: listenerset/extra
        namespace: "${namespace}-b"
        status: {conditions: [*accepted, {type: Programmed}], listeners: [{conditions: [*accepted, *resolved]}]}
    - expect: {object: listenerset/extra, status: {conditions: *refused}}
    - expect: {object: gateway/public, status: {attachedListenerSets: 1, conditions: [*accepted]}}

  - name: listenerset-reports-a-hostname-conflict
    description: A listener with the hostname of the Gateway's, or of an older ListenerSet's, is rejected.
    rule: "ListenerSet precedence: the Gateway's listeners come first, then those of older ListenerSets"
    counterparts: [listenerset-hostname-conflict]
    steps:
    - *open-gateway
    - apply:
        objects:
        - {<<: *set, spec: {<<: *child, listeners: [*shop, *http]}}
        - {<<: *set, metadata: {name: later}, spec: {<<: *child, listeners: [*shop]}}
    - expect:
        object: listenerset/extra
        status:
          conditions: [*accepted]
          listeners:
          - {name: shop, conditions: [*accepted]}
          - name: http
            conditions: &hostname-conflict
            - {<<: *rejected, reason: HostnameConflict}
            - {<<: *not-programmed, reason: HostnameConflict}
            - {type: Conflicted, status: "True", reason: HostnameConflict}
    - expect: {object: listenerset/later, status: {conditions: *invalid, listeners: [{conditions: *hostname-conflict}]}}
    - expect: {object: gateway/public, status: {listeners: [{name: http, conditions: [*accepted]}]}}

  - name: listenerset-reports-a-protocol-conflict
    description: A TCP listener on the port of the Gateway's HTTP listener is rejected.
    rule: "ListenerSet precedence: the Gateway's listeners come first, then those of older ListenerSets"
    counterparts: [listenerset-protocol-conflict]
    steps:
    - *open-gateway
    - apply:
        objects:
        - {<<: *set, spec: {<<: *child, listeners: [*tcp]}}
    - expect:
        object: listenerset/extra
        status:
          conditions: *invalid
          listeners:
          - conditions:
            - {<<: *rejected, reason: ProtocolConflict}
            - {<<: *not-programmed, reason: ProtocolConflict}
            - {type: Conflicted, status: "True", reason: ProtocolConflict}
    - expect: {object: gateway/public, status: {listeners: [{name: http, conditions: [*accepted]}]}}

  - name: listenerset-reports-invalid-route-kinds
    description: An HTTP listener of a ListenerSet that asks for TLSRoute says that it cannot.
    rule: "GW-28: supportedKinds omits unsupported kinds, and asking for one gives InvalidRouteKinds"
    counterparts: [listenerset-allowed-routes-supported-kinds]
    steps:
    - *open-gateway
    - apply:
        objects:
        - {<<: *set, spec: {<<: *child, listeners: [{<<: *shop, allowedRoutes: {kinds: [{kind: TLSRoute}]}}]}}
    - expect:
        status: {listeners: [{supportedKinds: {$anyOf: [[], null]}, conditions: [{<<: *unresolved, reason: InvalidRouteKinds}]}]}

  - name: listenerset-needs-its-own-grant
    description: A grant for Gateways does not resolve a ListenerSet's certificate, and one for ListenerSets does.
    features: [ReferenceGrant]
    rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
    counterparts: [listenerset-reference-grant]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply: {file: objects/grant.yaml}
    - *open-gateway
    - apply:
        objects:
        - <<: *set
          spec:
            <<: *child
            listeners:
            - {<<: *https, tls: {certificateRefs: [{name: certificate, namespace: "${namespace}-b"}]}}
    - expect: {status: {conditions: *invalid, listeners: [{conditions: [*not-permitted]}]}}
    - patch:
        object: referencegrant/grant
        namespace: "${namespace}-b"
        json: [{op: replace, path: /spec/from/0/kind, value: ListenerSet}]
    - expect:
        object: listenerset/extra
        status: {conditions: [*accepted, {type: Programmed}], listeners: [{conditions: [*accepted, *resolved]}]}

  - name: listenerset-counts-its-routes
    description: A route counts on the ListenerSet's listeners that it selects, and not on the Gateway's.
    features: [HTTPRoute]
    rule: "GW-27: attachedRoutes counts the routes that are attached and accepted"
    counterparts: [listenerset-http-routing]
    steps:
    - apply: {file: objects/backend.yaml}
    - *open-gateway
    - apply:
        objects:
        - <<: *set
          spec: {<<: *child, listeners: [*shop, {<<: *shop, name: bank, hostname: "bank.${namespace}.example.com"}]}
        - {<<: *httproute, spec: {<<: [*on-set, *to-rates]}}
        - <<: *httproute
          metadata: {name: bank}
          spec: {<<: *to-rates, parentRefs: [{<<: *set-ref, sectionName: bank}]}
    - expect:
        object: listenerset/extra
        status:
          listeners:
          - {name: shop, attachedRoutes: 1, supportedKinds: [{kind: HTTPRoute}]}
          - {name: bank, attachedRoutes: 2}
    - expect: {object: gateway/public, status: {listeners: [{attachedRoutes: 0}]}}

  - name: listenerset-chooses-routes-by-namespace
    description: Each listener of a ListenerSet takes routes from the namespaces that it allows.
    features: [HTTPRoute]
    rule: "AllowedRoutes: a route that no listener allows is not accepted"
    counterparts: [listenerset-allowed-routes-namespaces]
    steps:
    - apply: {file: objects/backend.yaml}
    - apply: {file: objects/second-namespace.yaml}
    - *open-gateway
    - apply:
        objects:
        - <<: *set
          spec:
            <<: *child
            listeners:
            - *shop
            - {<<: *shop, name: all, hostname: "all.${namespace}.example.com", allowedRoutes: {namespaces: {from: All}}}
            - <<: *shop
              name: guests
              hostname: "guests.${namespace}.example.com"
              allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {guest-of: "${namespace}"}}}}
        - {<<: *httproute, spec: {<<: [*on-set, *to-rates]}}
        - {<<: *httproute, metadata: {name: rates, namespace: "${namespace}-b"}, spec: {<<: [*on-set, *to-rates]}}
        - <<: *httproute
          metadata: {name: barred, namespace: "${namespace}-b"}
          spec: {<<: *to-rates, parentRefs: [{<<: *set-ref, sectionName: shop}]}
    - expect: {status: {parents: [{conditions: [*not-allowed]}]}}
    - expect:
        object: listenerset/extra
        status:
          listeners:
          - {name: shop, attachedRoutes: 1}
          - {name: all, attachedRoutes: 2}
          - {name: guests, attachedRoutes: 1}

  - name: listenerset-and-gateway-judge-a-route-apart
    description: A section of a ListenerSet is found through the ListenerSet, and not through its Gateway.
    features: [HTTPRoute]
    rule: "GW-5: each parentRef that resolves gets its own entry"
    counterparts: [listenerset-dual-parentref-independence, listenerset-gateway-parent-section-name-not-found]
    steps:
    - apply: {file: objects/backend.yaml}
    - *open-gateway
    - apply:
        objects:
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
        - <<: *httproute
          spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: shop}, {<<: *set-ref, sectionName: shop}]}
    - expect:
        status:
          parents:
          - {parentRef: {kind: Gateway, name: public}, conditions: [*no-parent]}
          - {parentRef: {kind: ListenerSet, name: extra}, conditions: [*accepted]}

  - name: listenerset-routes-have-only-their-own-entries
    description: A route has an entry for the parent that it names, and none for that parent's Gateway or ListenerSet.
    features: [HTTPRoute]
    rule: "GW-5: each parentRef that resolves gets its own entry"
    counterparts: [listenerset-route-status-scoped-to-parentref]
    steps:
    - apply: {file: objects/backend.yaml}
    - *open-gateway
    - apply:
        objects:
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
        - {<<: *httproute, metadata: {name: direct}, spec: {<<: [*public, *to-rates]}}
        - {<<: *httproute, spec: {<<: [*on-set, *to-rates]}}
    - expect: {status: {parents: {$len: 1, $contains: [{parentRef: {kind: ListenerSet}, conditions: [*accepted]}]}}}
    - expect:
        object: httproute/direct
        status: {parents: {$len: 1, $contains: [{parentRef: {kind: Gateway}, conditions: [*accepted]}]}}

  - name: listenerset-passes-check
    description: The status of a ListenerSet and its route breaks no rule of `check`.
    features: [HTTPRoute]
    rule: "every rule of `kubectl statusagg check`"
    steps:
    - apply: {file: objects/backend.yaml}
    - *open-gateway
    - apply:
        objects:
        - {<<: *set, spec: {<<: *child, listeners: [*shop]}}
        - {<<: *httproute, spec: {<<: [*on-set, *to-rates]}}
    - expect: {status: {$current: true}}
    - check: {}
