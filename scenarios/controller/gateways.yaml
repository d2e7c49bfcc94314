apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateways
  labels: {suite: controller}
spec:
  features: [Gateway]
  requires: [gateways.gateway.networking.k8s.io]
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
    httpsPort: {default: 443, defaultUnless: port}
    usableAddress: {description: An IP address that a Gateway can get., optional: true, example: 192.0.2.1}
    unusableAddress: {description: An IP address that no Gateway can get., optional: true, example: 192.0.2.2}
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
  - &rejected {type: Accepted, status: "False"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-programmed {type: Programmed, status: "False"}
  - &pigeon
    name: pigeon
    protocol: Pigeon
    port: ${httpsPort}
  - &bad-certificate [{<<: *unresolved, reason: InvalidCertificateRef}]
  - &bad-kinds [{<<: *unresolved, reason: InvalidRouteKinds}]
  cases:
  - name: listener-reports-an-unsupported-protocol
    description: A listener with an unknown protocol is not accepted, nor is a Gateway that has no other.
    rule: "ListenerReasonUnsupportedProtocol: a listener whose protocol is not supported is not accepted"
    counterparts: [gateway-invalid-listeners-unsupported-protocol]
    steps:
    - apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [{<<: *http, protocol: Pigeon}]}}]}
    - expect:
        status:
          conditions: [{<<: *rejected, reason: ListenersNotValid}]
          listeners:
          - {name: http, attachedRoutes: 0, conditions: [{<<: *rejected, reason: UnsupportedProtocol}]}

  - name: gateway-with-one-valid-listener-is-accepted
    description: A Gateway says that one of its listeners is not valid, and should go on with the other.
    rule: "GatewayConditionAccepted: a Gateway is accepted if it is valid enough to produce some configuration"
    counterparts: [gateway-invalid-listeners-unsupported-protocol]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http, *pigeon]}}
    - expect:
        status:
          conditions: [{type: Accepted, reason: ListenersNotValid}]
          listeners:
          - {name: http, conditions: [*accepted]}
    - expect: {status: {conditions: [*accepted]}}
      level: should

  - name: listener-reports-invalid-route-kinds
    description: A listener that asks for an unknown kind of route says so, and lists only the kinds that it supports.
    rule: "GW-28: supportedKinds omits unsupported kinds, and asking for one gives InvalidRouteKinds"
    counterparts: [gateway-invalid-route-kind]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            listeners:
            - {<<: *http, allowedRoutes: {kinds: [{kind: PigeonRoute}]}}
            - {<<: *http, name: mixed, hostname: "mixed.${namespace}.example.com", allowedRoutes: {kinds: [{kind: PigeonRoute}, {kind: HTTPRoute}]}}
    - expect:
        status:
          listeners:
          - {name: http, supportedKinds: {$anyOf: [[], null]}, conditions: *bad-kinds}
          - {name: mixed, supportedKinds: {$len: 1, $contains: [{kind: HTTPRoute}]}, conditions: *bad-kinds}

  - name: listener-reports-invalid-certificates
    description: A certificate that is missing, malformed, or of another group or kind is not resolved.
    rule: "ListenerReasonInvalidCertificateRef: a certificate that cannot be used gives ResolvedRefs=False"
    counterparts: [gateway-invalid-tls-configuration]
    steps:
    - apply: {file: objects/certificates.yaml}
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            listeners:
            - {<<: *https, name: missing, hostname: "missing.${namespace}.example.com", tls: {certificateRefs: [{name: nowhere}]}}
            - {<<: *https, name: malformed, hostname: "malformed.${namespace}.example.com", tls: {certificateRefs: [{name: malformed}]}}
            - {<<: *https, name: group, hostname: "group.${namespace}.example.com", tls: {certificateRefs: [{name: certificate, group: example.com}]}}
            - {<<: *https, name: kind, hostname: "kind.${namespace}.example.com", tls: {certificateRefs: [{name: certificate, kind: Vault}]}}
    - expect:
        status:
          listeners:
          - {name: missing, conditions: *bad-certificate}
          - {name: malformed, conditions: *bad-certificate}
          - {name: group, conditions: *bad-certificate}
          - {name: kind, conditions: *bad-certificate}

  - name: listener-with-no-certificate-counts-its-routes
    description: A listener that cannot be programmed still counts the route that is attached to it.
    features: [HTTPRoute]
    rule: "ListenerStatus.attachedRoutes: a listener's status has no bearing on attachment"
    counterparts: [gateway-with-attached-routes]
    steps:
    - apply: {file: objects/backend.yaml}
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*https]}}
        - {<<: *httproute, spec: {<<: [*public, *to-rates]}}
    - expect:
        object: gateway/public
        status: {listeners: [{name: https, attachedRoutes: 1, conditions: [*unresolved, *not-programmed]}]}

  - name: gateway-rejects-missing-parameters
    description: A Gateway whose parametersRef leads nowhere should not be accepted.
    rule: "GatewayInfrastructure.parametersRef: a referent that cannot be found should give InvalidParameters"
    counterparts: [gateway-invalid-parameters-ref]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            infrastructure: {parametersRef: {group: example.com, kind: Settings, name: nowhere}}
            listeners: [*http]
    - expect: {status: {$current: true}}
    - expect: {status: {conditions: [{<<: *rejected, reason: InvalidParameters}]}}
      level: should

  - name: gateway-accepts-infrastructure-metadata
    description: A Gateway with labels and annotations for its infrastructure is accepted.
    features: [GatewayInfrastructurePropagation]
    rule: "GatewayInfrastructure: labels and annotations are valid configuration"
    counterparts: [gateway-infrastructure]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            infrastructure: {labels: {team: rates}, annotations: {owner: rates}}
            listeners: [*http]
    - expect: {status: {conditions: [{<<: *accepted, observedGeneration: $generation}]}}

  - name: gateway-accepts-an-address-with-no-value
    description: A Gateway that asks for any IP address is accepted.
    features: [GatewayAddressEmpty]
    rule: "GatewaySpecAddress.value: with no value the controller assigns an address"
    counterparts: [gateway-optional-address-value]
    steps:
    - apply: {objects: [{<<: *gateway, spec: {<<: *class, listeners: [*http], addresses: [{type: IPAddress}]}}]}
    - expect: {status: {conditions: [{<<: *accepted, observedGeneration: $generation}]}}

  - name: gateway-rejects-an-unknown-address-type
    description: A Gateway with an address of an unknown type is not accepted.
    features: [GatewayStaticAddresses]
    rule: "GatewaySpec.addresses: an address that is invalid or unavailable is reported in the Gateway's conditions"
    counterparts: [gateway-static-addresses]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http], addresses: [{type: example.com/pigeon, value: loft}]}}
    - expect: {status: {conditions: [{<<: *rejected, reason: UnsupportedAddress}]}}

  - name: gateway-reports-an-unusable-address
    description: A Gateway with an address that it cannot get is accepted, and not programmed.
    features: [GatewayStaticAddresses]
    rule: "GatewaySpec.addresses: an address that is invalid or unavailable is reported in the Gateway's conditions"
    counterparts: [gateway-static-addresses]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http], addresses: [{value: "${unusableAddress}"}]}}
    - expect: {status: {conditions: [*accepted, {<<: *not-programmed, reason: AddressNotUsable}]}}

  - name: gateway-lists-its-static-address
    description: A Gateway lists the address that it asked for.
    features: [GatewayStaticAddresses]
    rule: "GatewayStatus.addresses: it lists the addresses that are bound to the Gateway"
    counterparts: [gateway-static-addresses]
    steps:
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http], addresses: [{value: "${usableAddress}"}]}}
    - expect: {status: {conditions: [*accepted]}}
    - expect: {status: {addresses: [{value: "${usableAddress}"}]}}
