apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: client-certificates
  labels: {suite: controller}
spec:
  requires: [gateways.gateway.networking.k8s.io]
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
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &rejected {type: Accepted, status: "False"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &not-programmed {type: Programmed, status: "False"}
  - &not-permitted {type: ResolvedRefs, status: "False", reason: RefNotPermitted}
  - &no-ca {<<: *rejected, reason: NoValidCACertificate}
  steps:
  - apply: {file: objects/certificates.yaml}
  cases:
  - name: gateway-resolves-its-client-certificate
    description: A Gateway with a valid certificate for its backends has ResolvedRefs=True.
    features: [GatewayBackendClientCertificate]
    rule: "GatewayBackendTLS.clientCertificateRef: a reference that cannot be used gives ResolvedRefs=False"
    counterparts: [gateway-tls-backend-client-certificate]
    steps:
    - apply:
        objects:
        - <<: *gateway
          metadata: {name: valid}
          spec:
            <<: *class
            tls: {backend: {clientCertificateRef: {name: certificate}}}
            listeners:
            - {<<: *http, hostname: "valid.${namespace}.example.com"}
    - expect: {status: {conditions: [*accepted, {<<: *resolved, reason: ResolvedRefs}]}}

  - name: gateway-reports-invalid-client-certificates
    description: A Gateway whose certificate for its backends cannot be used is accepted, and says why.
    features: [GatewayBackendClientCertificate]
    rule: "GatewayBackendTLS.clientCertificateRef: a reference that cannot be used gives ResolvedRefs=False"
    counterparts: [gateway-invalid-tls-backend-configuration]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply:
        objects:
        - <<: *gateway
          metadata: {name: missing}
          spec:
            <<: *class
            tls: {backend: {clientCertificateRef: {name: nowhere}}}
            listeners:
            - {<<: *http, hostname: "missing.${namespace}.example.com"}
        - <<: *gateway
          metadata: {name: malformed}
          spec:
            <<: *class
            tls: {backend: {clientCertificateRef: {name: malformed}}}
            listeners:
            - {<<: *http, hostname: "malformed.${namespace}.example.com"}
        - <<: *gateway
          metadata: {name: kind}
          spec:
            <<: *class
            tls: {backend: {clientCertificateRef: {name: certificate, kind: Vault}}}
            listeners:
            - {<<: *http, hostname: "kind.${namespace}.example.com"}
        - <<: *gateway
          metadata: {name: forbidden}
          spec:
            <<: *class
            tls: {backend: {clientCertificateRef: {name: certificate, namespace: "${namespace}-b"}}}
            listeners:
            - {<<: *http, hostname: "forbidden.${namespace}.example.com"}
    - expect:
        object: gateway/missing
        status: {conditions: [*accepted, {<<: *unresolved, reason: InvalidClientCertificateRef}]}
    - expect:
        object: gateway/malformed
        status: {conditions: [*accepted, {<<: *unresolved, reason: InvalidClientCertificateRef}]}
    - expect:
        object: gateway/kind
        status: {conditions: [*accepted, {<<: *unresolved, reason: InvalidClientCertificateRef}]}
    - expect: {object: gateway/forbidden, status: {conditions: [*accepted, *not-permitted]}}

  - name: listener-reports-a-missing-ca-only-for-https
    description: A CA for clients that is missing rejects the HTTPS listener, and not the HTTP one.
    features: [GatewayFrontendClientCertificateValidation]
    rule: "FrontendTLSValidation.caCertificateRefs: with no valid reference a listener is neither resolved nor accepted"
    counterparts: [gateway-invalid-default-frontend-client-certificate-validation]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: nowhere}]}}}}
            listeners:
            - *http
            - *https
    - expect:
        status:
          listeners:
          - {name: http, conditions: [*accepted, *resolved]}
          - {name: https, conditions: [*no-ca, *not-programmed, {<<: *unresolved, reason: InvalidCACertificateRef}]}

  - name: listener-reports-invalid-cas
    description: A CA of the wrong kind, or in another namespace with no grant, rejects the listener.
    features: [GatewayFrontendClientCertificateValidation, ReferenceGrant]
    rule: "FrontendTLSValidation.caCertificateRefs: with no valid reference a listener is neither resolved nor accepted"
    counterparts: [gateway-with-invalid-clientcertificate-validation]
    steps:
    - apply: {file: objects/second-namespace.yaml}
    - apply:
        objects:
        - <<: *gateway
          metadata: {name: valid}
          spec:
            <<: *class
            tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}}}
            listeners:
            - {<<: *https, hostname: "valid.${namespace}.example.com"}
        - <<: *gateway
          metadata: {name: kind}
          spec:
            <<: *class
            tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: Service, name: ca}]}}}}
            listeners:
            - {<<: *https, hostname: "kind.${namespace}.example.com"}
        - <<: *gateway
          metadata: {name: forbidden}
          spec:
            <<: *class
            tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca, namespace: "${namespace}-b"}]}}}}
            listeners:
            - {<<: *https, hostname: "forbidden.${namespace}.example.com"}
    - expect: {object: gateway/valid, status: {listeners: [{conditions: [*accepted, *resolved]}]}}
    - expect:
        object: gateway/kind
        status: {listeners: [{conditions: [*no-ca, *not-programmed, {<<: *unresolved, reason: InvalidCACertificateKind}]}]}
    - expect:
        object: gateway/forbidden
        status: {listeners: [{conditions: [*no-ca, *not-programmed, *not-permitted]}]}

  - name: gateway-reports-insecure-validation
    description: A Gateway that lets clients in without a valid certificate says so in a condition.
    features: [GatewayFrontendClientCertificateValidation, GatewayFrontendClientCertificateValidationInsecureFallback]
    rule: "GatewayConditionInsecureFrontendValidationMode: it is True while the mode is AllowInsecureFallback"
    counterparts: [gateway-with-clientcertificate-validation-insecure-fallback]
    steps:
    - apply:
        objects:
        - <<: *gateway
          spec:
            <<: *class
            tls:
              frontend:
                default:
                  validation: {mode: AllowInsecureFallback, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}
            listeners: [*https]
    - expect:
        status: {conditions: [{type: InsecureFrontendValidationMode, status: "True", reason: ConfigurationChanged}]}
