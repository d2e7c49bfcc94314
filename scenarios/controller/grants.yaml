apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: grants
  labels: {suite: controller}
spec:
  features: [ReferenceGrant]
  rule: "ReferenceGrant: a reference to another namespace that no grant permits gives RefNotPermitted"
  requires: [referencegrants.gateway.networking.k8s.io]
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
  - &to-second-namespace {rules: [{backendRefs: [{name: rates, namespace: "${namespace}-b", port: 8080}]}]}
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &not-permitted {type: ResolvedRefs, status: "False", reason: RefNotPermitted}
  - &route
    apply:
      objects:
      - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
      - {<<: *httproute, spec: {<<: [*public, *to-second-namespace]}}
  - &listener
    apply:
      objects:
      - <<: *gateway
        spec:
          <<: *class
          listeners: [{<<: *https, tls: {certificateRefs: [{name: certificate, namespace: "${namespace}-b"}]}}]
  steps:
  - apply: {file: objects/second-namespace.yaml}
  cases:
  - name: httproute-needs-a-grant-for-a-backend
    description: A route to a Service in another namespace is not resolved without a grant.
    features: [HTTPRoute]
    counterparts: [httproute-invalid-cross-namespace-backend-ref]
    steps:
    - *route
    - expect: {status: {parents: [{conditions: [*accepted, *not-permitted]}]}}

  - name: httproute-ignores-grants-for-others
    description: A grant that is wrong in any one field does not resolve a backend.
    features: [HTTPRoute]
    counterparts: [httproute-invalid-reference-grant]
    steps:
    - apply: {file: objects/wrong-grants.yaml}
    - *route
    - expect: {status: {parents: [{conditions: [*accepted, *not-permitted]}]}}

  - name: httproute-follows-its-grant
    description: A backend is resolved while a grant permits it, and no longer once the grant is deleted.
    features: [HTTPRoute]
    steps:
    - apply: {file: objects/grant.yaml}
    - *route
    - expect: {status: {parents: [{conditions: [*accepted, *resolved]}]}}
    - delete: {object: referencegrant/grant, namespace: "${namespace}-b"}
    - expect: {status: {parents: [{conditions: [*not-permitted]}]}}

  - name: httproute-with-one-forbidden-backend-is-accepted
    description: A route with one permitted and one forbidden backend is accepted, with ResolvedRefs=False.
    features: [HTTPRoute]
    counterparts: [httproute-partially-invalid-via-invalid-reference-grant]
    steps:
    - apply: {file: objects/backend.yaml}
    - apply:
        objects:
        - {<<: *gateway, spec: {<<: *class, listeners: [*http]}}
        - <<: *httproute
          spec:
            <<: *public
            rules:
            - {matches: [{path: {value: /v2}}], backendRefs: [{name: rates, namespace: "${namespace}-b", port: 8080}]}
            - {backendRefs: [{name: rates, port: 8080}]}
    - expect: {status: {parents: [{conditions: [*accepted, *not-permitted]}]}}

  - name: listener-needs-a-grant-for-a-certificate
    description: A certificate in another namespace is not resolved without a grant.
    features: [Gateway]
    counterparts: [gateway-secret-missing-reference-grant]
    steps:
    - *listener
    - expect: {status: {listeners: [{name: https, attachedRoutes: 0, conditions: [*not-permitted]}]}}

  - name: listener-ignores-grants-for-others
    description: A grant that is wrong in any one field does not resolve a certificate.
    features: [Gateway]
    counterparts: [gateway-secret-invalid-reference-grant]
    steps:
    - apply: {file: objects/wrong-grants.yaml}
    - *listener
    - expect: {status: {listeners: [{name: https, attachedRoutes: 0, conditions: [*not-permitted]}]}}

  - name: listener-takes-a-certificate-granted-by-name
    description: A grant that names the Secret resolves the certificate.
    features: [Gateway]
    counterparts: [gateway-secret-reference-grant-specific]
    steps:
    - apply: {file: objects/grant.yaml}
    - *listener
    - expect:
        status: {listeners: [{name: https, supportedKinds: [{kind: HTTPRoute}], conditions: [*accepted, *resolved]}]}

  - name: listener-takes-a-certificate-granted-by-kind
    description: A grant for all Secrets of a namespace resolves the certificate.
    features: [Gateway]
    counterparts: [gateway-secret-reference-grant-all-in-namespace]
    steps:
    - apply:
        objects:
        - apiVersion: gateway.networking.k8s.io/v1beta1
          kind: ReferenceGrant
          metadata: {name: all, namespace: "${namespace}-b"}
          spec:
            from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: "${namespace}"}]
            to: [{group: "", kind: Secret}]
    - *listener
    - expect:
        status: {listeners: [{name: https, supportedKinds: [{kind: HTTPRoute}], conditions: [*accepted, *resolved]}]}
