apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproutes
  labels: {suite: controller}
spec:
  features: [HTTPRoute]
  requires: [httproutes.gateway.networking.k8s.io]
  parallel: true
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
  definitions:
  - &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}}
  - &class {gatewayClassName: "${gatewayClass}"}
  - &http
    name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
  - &httproute {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: rates}}
  - &public {parentRefs: [{name: public}]}
  - &to-rates {rules: [{backendRefs: [{name: rates, port: 8080}]}]}
  - &accepted {type: Accepted, status: "True"}
  - &rejected {type: Accepted, status: "False"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-allowed {type: Accepted, status: "False", reason: NotAllowedByListeners}
  - &no-parent {type: Accepted, status: "False", reason: NoMatchingParent}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  cases:
  - name: httproute-reports-an-unknown-backend-kind
    description: A route to a backend of an unknown kind is accepted, with ResolvedRefs=False.
    rule: "BackendRef: a backend that cannot be used gives ResolvedRefs=False, with the reason"
    counterparts: [httproute-invalid-backendref-unknown-kind]
    steps:
    - apply:
        objects:
        - <<: *httproute
          spec: {<<: *public, rules: [{backendRefs: [{group: example.com, kind: Bucket, name: rates, port: 8080}]}]}
    - expect: {status: {parents: [{conditions: [*accepted, {<<: *unresolved, reason: InvalidKind}]}]}}

  - name: httproute-reports-a-port-with-no-listener
    description: A route for a port on which its Gateway does not listen is not accepted.
    features: [HTTPRouteDestinationPortMatching]
    rule: "ParentReference: a section or port that matches no listener gives NoMatchingParent"
    counterparts: [httproute-invalid-parentref-not-matching-listener-port]
    steps:
    - apply: {objects: [{<<: *httproute, spec: {<<: *to-rates, parentRefs: [{name: public, port: 1}]}}]}
    - expect: {status: {parents: [{conditions: [*no-parent]}]}}

  - name: httproute-needs-section-and-port-to-agree
    description: A route that names a listener and another port is not accepted.
    features: [HTTPRouteParentRefPort]
    rule: "ParentReference: a section or port that matches no listener gives NoMatchingParent"
    counterparts: [httproute-invalid-parentref-section-name-not-matching-port]
    steps:
    - apply:
        objects:
        - {<<: *httproute, spec: {<<: *to-rates, parentRefs: [{name: public, sectionName: http, port: 1}]}}
    - expect: {status: {parents: [{conditions: [*no-parent]}]}}

  - name: httproute-from-another-namespace-is-not-allowed
    description: By default a listener takes only routes of its own namespace.
    rule: "AllowedRoutes: a route that no listener allows is not accepted"
    counterparts: [httproute-invalid-cross-namespace-parent-ref]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply:
        objects:
        - <<: *httproute
          metadata: {name: rates, namespace: "${namespace}-b"}
          spec: {<<: *to-rates, parentRefs: [{name: public, namespace: "${namespace}"}]}
    - expect: {status: {parents: [{conditions: [*not-allowed]}]}}
    - expect: {object: gateway/public, status: {listeners: [{name: http, attachedRoutes: 0}]}}

  - name: httproute-attaches-where-hostnames-intersect
    description: A route counts on each listener whose hostname meets its own, and is rejected if there is none.
    rule: "Listener.hostname: a route attaches only where hostnames intersect"
    counterparts: [httproute-hostname-intersection, gateway-with-attached-routes]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec: {<<: *class, listeners: [*http, {<<: *http, name: shop, hostname: "shop.${namespace}.example.com"}]}
        - <<: *httproute
          metadata: {name: both}
          spec: {<<: [*public, *to-rates], hostnames: ["*.${namespace}.example.com"]}
        - <<: *httproute
          metadata: {name: one}
          spec: {<<: [*public, *to-rates], hostnames: ["a.public.${namespace}.example.com"]}
        - <<: *httproute
          metadata: {name: none}
          spec: {<<: [*public, *to-rates], hostnames: ["public.${namespace}.example.com"]}
    - expect: {status: {parents: [{conditions: [{<<: *rejected, reason: NoMatchingListenerHostname}]}]}}
    - expect: {object: httproute/one, status: {parents: [{conditions: [*accepted]}]}}
    - expect: {object: httproute/both, status: {parents: [{conditions: [*accepted]}]}}
    - expect:
        object: gateway/public
        status:
          listeners:
          - {name: http, attachedRoutes: 2}
          - {name: shop, attachedRoutes: 1}
