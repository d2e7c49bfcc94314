apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: changes
  labels: {suite: controller}
spec:
  requires: [httproutes.gateway.networking.k8s.io]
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
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &theirs {type: example.com/Audited, status: "True", reason: Audited, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
  - &another-writer {subresource: status, fieldManager: another-writer}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: ../objects/httproute.yaml}
  - expect: {status: {parents: [{conditions: [*accepted]}]}}
  cases:
  - name: gateway-keeps-other-writers-conditions
    description: Another writer's condition is still on a Gateway after the controller has written its own again.
    features: [Gateway]
    rule: "GW-9: conditions of other writers are not removed or changed"
    steps:
    - expect: {object: gateway/public, status: {conditions: [*accepted]}}
    - patch: {<<: *another-writer, object: gateway/public, json: [{op: add, path: /status/conditions/-, value: *theirs}]}
    - name: edit
      patch: {object: gateway/public, json: [{op: replace, path: /spec/listeners/0/name, value: web}]}
    - expect: {object: gateway/public, status: {conditions: [{<<: *accepted, observedGeneration: 2}]}}
    - expect: {object: gateway/public, since: edit, status: {conditions: [{<<: *theirs, observedGeneration: null}]}}

  - name: httproute-keeps-other-writers-conditions
    description: Another writer's condition is still in a route's entry after the controller has written it again.
    features: [HTTPRoute]
    rule: "GW-9: conditions of other writers are not removed or changed"
    steps:
    - patch: {<<: *another-writer, json: [{op: add, path: /status/parents/0/conditions/-, value: *theirs}]}
    - name: edit
      patch: {object: httproute/rates, merge: {spec: {hostnames: ["a.public.${namespace}.example.com"]}}}
    - expect: {status: {parents: [{conditions: [{<<: *accepted, observedGeneration: 2}]}]}}
    - expect: {since: edit, status: {parents: [{conditions: [{<<: *theirs, observedGeneration: null}]}]}}

  - name: httproute-moves-to-another-gateway
    description: A route that is moved gets an entry for its new Gateway, and loses that of the old one.
    features: [HTTPRoute]
    rule: "GW-7: a controller should remove its entries that are no longer needed"
    steps:
    - apply: {file: objects/second-gateway.yaml}
    - patch: {object: httproute/rates, merge: {spec: {parentRefs: [{name: internal}]}}}
    - expect: {object: httproute/rates, status: {parents: [{parentRef: {name: internal}, conditions: [*accepted]}]}}
    - expect: {object: gateway/public, status: {listeners: [{name: http, attachedRoutes: 0}]}}
    - expect: {object: httproute/rates, status: {parents: {$not: [{parentRef: {name: public}}]}}}
      level: should

  - name: httproute-drops-the-entry-of-a-former-parent
    description: A route loses its entry when its parentRef changes to a Gateway that is not the controller's.
    features: [HTTPRoute]
    rule: "GW-7: a controller should remove its entries that are no longer needed"
    steps:
    - patch: {merge: {spec: {parentRefs: [{name: elsewhere}]}}}
    - expect: {status: {parents: {$not: [{parentRef: {name: public}}]}}}
      level: should

  - name: httproute-is-not-accepted-by-a-deleted-gateway
    description: A route stops saying that it is accepted once its Gateway is deleted.
    features: [HTTPRoute]
    rule: "GW-7: a controller should remove its entries that are no longer needed"
    steps:
    - delete: {object: gateway/public}
    - expect: {status: {parents: {$not: [{conditions: [*accepted]}]}}}
      level: should

  - name: gateway-follows-its-listeners
    description: A listener that is added gets a status, and one that is removed loses it.
    features: [Gateway, HTTPRoute]
    rule: "GatewayStatus.listeners: there is a status for each listener in the spec"
    counterparts: [gateway-modify-listeners]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            listeners:
            - *http
            - &shop {<<: *http, name: shop, hostname: "shop.${namespace}.example.com"}
    - expect:
        status:
          listeners:
          - {name: http, attachedRoutes: 1, conditions: [*accepted, *resolved]}
          - {name: shop, attachedRoutes: 1, conditions: [*accepted, *resolved]}
    - apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*shop]}}]}
    - expect: {status: {listeners: {$len: 1, $contains: [{name: shop, attachedRoutes: 1, conditions: [*accepted]}]}}}

  - name: controller-rests-when-idle
    description: Once there is nothing to do, the controller stops writing to a route and its Gateway.
    features: [Gateway, HTTPRoute]
    rule: "a controller should not write a status that has not changed"
    steps:
    - {expectQuiet: {object: httproute/rates, for: 3s}, level: should}
    - {expectQuiet: {object: gateway/public, for: 3s}, level: should}
