# Compact stand-ins for the CRDs that the scenarios use. Names, versions and status schemas follow
# Gateway API v1.6, Envoy Gateway v1.9, Tigera's operator, Antrea v2.7 and Karmada. A spec declares
# the references and the common defaults, and is open below them. Gateway API's also declare their top-level fields,
# and those of listeners and rules, so that a misspelt one is refused.
apiVersion: v1
kind: List

# Pieces that the items below share. Readers of a List ignore this key.
shared:
- &string {type: string}
- &int32 {type: integer, format: int32}
- &int64 {type: integer, format: int64}
- &time {type: string, format: date-time}
- &open {type: object, x-kubernetes-preserve-unknown-fields: true}
- &list {type: array, items: *open}
- &texts {type: array, items: *string}
- &name {type: string, minLength: 1, maxLength: 253}
- &section {<<: *name, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'}
- &kind {type: string, minLength: 1, maxLength: 63, pattern: '^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$'}
- &gateway-group {type: string, maxLength: 253, default: gateway.networking.k8s.io}
- &core-group {type: string, maxLength: 253, default: ""}
- &controller-name
  <<: *name
  pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9/\-._~%!$&''()*+,;=:]+$'
- &by-name {type: array, maxItems: 64, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}

- &condition
  type: object
  required: [lastTransitionTime, message, reason, status, type]
  properties:
    type:
      type: string
      maxLength: 316
      pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$'
    status: {type: string, enum: ["True", "False", Unknown]}
    reason: {type: string, minLength: 1, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
    message: {type: string, maxLength: 32768}
    lastTransitionTime: *time
    observedGeneration: {<<: *int64, minimum: 0}
- &conditions
  type: array
  maxItems: 8
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [type]
  items: *condition
- &loose-condition-fields {type: *string, status: *string, reason: *string, message: *string, lastTransitionTime: *time}
- &waiting {status: Unknown, reason: Pending, message: Waiting for controller, lastTransitionTime: "1970-01-01T00:00:00Z"}
- &class-waiting [{<<: *waiting, type: Accepted}]
- &gateway-waiting [{<<: *waiting, type: Accepted}, {<<: *waiting, type: Programmed}]

- &parent-ref
  type: object
  required: [name]
  properties:
    group: *gateway-group
    kind: {<<: *kind, default: Gateway}
    namespace: {type: string, minLength: 1, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
    name: *name
    sectionName: *section
    port: {<<: *int32, minimum: 1, maximum: 65535}
- &parent-refs {type: array, maxItems: 32, items: *parent-ref}
- &backend-refs
  type: array
  items:
    <<: *open
    properties: {group: *core-group, kind: {<<: *kind, default: Service}, weight: {<<: *int32, default: 1}}
- &route-kinds
  type: array
  maxItems: 8
  x-kubernetes-list-type: atomic
  items: {type: object, required: [kind], properties: {group: *gateway-group, kind: *kind}}
- &entry {controllerName: *controller-name, conditions: {<<: *conditions, minItems: 1}}

- &route-status
  type: object
  required: [parents]
  properties:
    parents:
      type: array
      maxItems: 32
      x-kubernetes-list-type: atomic
      items:
        type: object
        required: [conditions, controllerName, parentRef]
        properties: {<<: *entry, parentRef: *parent-ref}
- &policy-status
  type: object
  required: [ancestors]
  properties:
    ancestors:
      type: array
      maxItems: 16
      x-kubernetes-list-type: atomic
      items:
        type: object
        required: [ancestorRef, conditions, controllerName]
        properties: {<<: *entry, ancestorRef: *parent-ref}

- &listeners
  <<: *by-name
  minItems: 1
  items:
    type: object
    required: [name, port, protocol]
    properties:
      hostname: *string
      name: *section
      port: *int32
      protocol: *string
      allowedRoutes:
        type: object
        default: {namespaces: {from: Same}}
        properties:
          kinds: *route-kinds
          namespaces: {<<: *open, default: {from: Same}, properties: {from: {type: string, default: Same}}}
      tls:
        <<: *open
        properties:
          mode: {type: string, default: Terminate}
          certificateRefs:
            type: array
            items: {<<: *open, properties: {group: *core-group, kind: {<<: *kind, default: Secret}}}
- &listener-statuses
  <<: *by-name
  items:
    type: object
    required: [attachedRoutes, conditions, name]
    properties: {name: *section, attachedRoutes: *int32, supportedKinds: *route-kinds, conditions: *conditions}

- &root {type: object, required: [spec]}
- &route-fields {parentRefs: *parent-refs, hostnames: *texts, useDefaultGateways: *string}
- &rule-fields {name: *string, backendRefs: *backend-refs, matches: *list, filters: *list, sessionPersistence: *open}
- &route-spec
  type: object
  properties:
    <<: *route-fields
    rules: {type: array, items: {type: object, properties: *rule-fields}}
- &policy {openAPIV3Schema: {<<: *root, properties: {spec: *open, status: *policy-status}}}
- &stream-route
  openAPIV3Schema: {<<: *root, properties: {spec: {<<: *route-spec, required: [rules]}, status: *route-status}}
- &binding
  openAPIV3Schema:
    <<: *root
    properties:
      spec: {<<: *open, required: [resource], properties: {resource: *open}}
      status: {<<: *open, properties: {conditions: {type: array, items: *condition}, schedulerObservedGeneration: *int64}}

- &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
- &stored {served: true, storage: true, subresources: {status: {}}}
- &also-served {<<: *stored, storage: false}
- &gateway-api {group: gateway.networking.k8s.io, scope: Namespaced}
- &envoy-gateway {group: gateway.envoyproxy.io, scope: Namespaced}
# The API server demands this of every CRD in a k8s.io group.
- &stand-in {api-approved.kubernetes.io: "unapproved, a stand-in for tests"}

items:
- <<: *crd
  metadata: {name: gatewayclasses.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    scope: Cluster
    names: {kind: GatewayClass, plural: gatewayclasses, shortNames: [gc], categories: [gateway-api]}
    versions:
    - <<: *stored
      name: v1
      schema: &gateway-class
        openAPIV3Schema:
          <<: *root
          properties:
            spec:
              type: object
              required: [controllerName]
              properties: {controllerName: *controller-name, description: *string, parametersRef: *open}
            status:
              type: object
              default: {conditions: *class-waiting}
              properties:
                conditions: {<<: *conditions, default: *class-waiting}
                supportedFeatures: {<<: *by-name, items: {type: object, required: [name], properties: {name: *string}}}
    - {<<: *also-served, name: v1beta1, schema: *gateway-class}

- <<: *crd
  metadata: {name: gateways.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: Gateway, plural: gateways, shortNames: [gtw], categories: [gateway-api]}
    versions:
    - <<: *stored
      name: v1
      schema: &gateway
        openAPIV3Schema:
          <<: *root
          properties:
            spec:
              type: object
              required: [gatewayClassName, listeners]
              properties:
                gatewayClassName: *name
                listeners: *listeners
                addresses: *list
                allowedListeners: *open
                defaultScope: *string
                infrastructure: *open
                tls: *open
            status:
              type: object
              default: {conditions: *gateway-waiting}
              properties:
                conditions: {<<: *conditions, default: *gateway-waiting}
                listeners: *listener-statuses
                attachedListenerSets: *int32
                addresses:
                  type: array
                  maxItems: 16
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [value]
                    properties: {type: {<<: *name, default: IPAddress}, value: *name}
                    anyOf:
                    - properties: {type: {not: {enum: [IPAddress]}}}
                    - properties: {value: {format: ipv4}}
                    - properties: {value: {format: ipv6}}
    - {<<: *also-served, name: v1beta1, schema: *gateway}

- <<: *crd
  metadata: {name: listenersets.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: ListenerSet, plural: listenersets, shortNames: [lset], categories: [gateway-api]}
    versions:
    - <<: *stored
      name: v1
      schema:
        openAPIV3Schema:
          <<: *root
          properties:
            spec: {type: object, required: [listeners, parentRef], properties: {parentRef: *parent-ref, listeners: *listeners}}
            status:
              type: object
              default: {conditions: *gateway-waiting}
              properties: {conditions: {<<: *conditions, default: *gateway-waiting}, listeners: *listener-statuses}

- <<: *crd
  metadata: {name: httproutes.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: HTTPRoute, plural: httproutes, categories: [gateway-api]}
    versions:
    - <<: *stored
      name: v1
      schema: &http-route
        openAPIV3Schema:
          <<: *root
          properties:
            status: *route-status
            spec:
              type: object
              properties:
                <<: *route-fields
                rules:
                  type: array
                  default: [{matches: [{path: &any-path {type: PathPrefix, value: /}}]}]
                  items:
                    type: object
                    properties:
                      <<: *rule-fields
                      retry: *open
                      timeouts: *open
                      matches:
                        type: array
                        default: [{path: *any-path}]
                        items:
                          <<: *open
                          properties:
                            headers: &exact {type: array, items: {<<: *open, properties: {type: {type: string, default: Exact}}}}
                            queryParams: *exact
                            path:
                              type: object
                              default: *any-path
                              properties: {type: {type: string, default: PathPrefix}, value: {type: string, default: /}}
    - {<<: *also-served, name: v1beta1, schema: *http-route}

- <<: *crd
  metadata: {name: grpcroutes.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: GRPCRoute, plural: grpcroutes, categories: [gateway-api]}
    versions:
    - {<<: *stored, name: v1, schema: {openAPIV3Schema: {<<: *root, properties: {spec: *route-spec, status: *route-status}}}}

- <<: *crd
  metadata: {name: tlsroutes.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: TLSRoute, plural: tlsroutes, categories: [gateway-api]}
    versions:
    - <<: *stored
      name: v1
      schema:
        openAPIV3Schema:
          <<: *root
          properties: {spec: {<<: *route-spec, required: [hostnames, rules]}, status: *route-status}

- <<: *crd
  metadata: {name: tcproutes.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: TCPRoute, plural: tcproutes, categories: [gateway-api]}
    versions: [{<<: *stored, name: v1, schema: *stream-route}]

- <<: *crd
  metadata: {name: udproutes.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: UDPRoute, plural: udproutes, categories: [gateway-api]}
    versions: [{<<: *stored, name: v1, schema: *stream-route}]

- <<: *crd
  metadata:
    name: backendtlspolicies.gateway.networking.k8s.io
    annotations: *stand-in
    labels: {gateway.networking.k8s.io/policy: Direct}
  spec:
    <<: *gateway-api
    names: {kind: BackendTLSPolicy, plural: backendtlspolicies, shortNames: [btlspolicy], categories: [gateway-api]}
    versions:
    - <<: *stored
      name: v1
      schema:
        openAPIV3Schema:
          <<: *root
          properties:
            spec: {type: object, required: [targetRefs, validation], properties: {targetRefs: *list, validation: *open, options: *open}}
            status: *policy-status

- <<: *crd
  metadata: {name: referencegrants.gateway.networking.k8s.io, annotations: *stand-in}
  spec:
    <<: *gateway-api
    names: {kind: ReferenceGrant, plural: referencegrants, shortNames: [refgrant], categories: [gateway-api]}
    versions:
    - name: v1
      served: true
      storage: false
      schema: &grant {openAPIV3Schema: {<<: *root, properties: {spec: {type: object, required: [from, to], properties: {from: *list, to: *list}}}}}
    - {name: v1beta1, served: true, storage: true, schema: *grant}

- <<: *crd
  metadata: {name: securitypolicies.gateway.envoyproxy.io}
  spec:
    <<: *envoy-gateway
    names: {kind: SecurityPolicy, plural: securitypolicies, shortNames: [sp], categories: [envoy-gateway]}
    versions: [{<<: *stored, name: v1alpha1, schema: *policy}]

- <<: *crd
  metadata: {name: backendtrafficpolicies.gateway.envoyproxy.io}
  spec:
    <<: *envoy-gateway
    names: {kind: BackendTrafficPolicy, plural: backendtrafficpolicies, shortNames: [btp], categories: [envoy-gateway]}
    versions: [{<<: *stored, name: v1alpha1, schema: *policy}]

- <<: *crd
  metadata: {name: backends.gateway.envoyproxy.io}
  spec:
    <<: *envoy-gateway
    names: {kind: Backend, plural: backends, shortNames: [be], categories: [envoy-gateway]}
    versions:
    - <<: *stored
      name: v1alpha1
      schema:
        openAPIV3Schema: {<<: *root, properties: {spec: *open, status: {type: object, properties: {conditions: *conditions}}}}

- <<: *crd
  metadata: {name: installations.operator.tigera.io}
  spec:
    group: operator.tigera.io
    scope: Cluster
    names: {kind: Installation, plural: installations}
    versions:
    - <<: *stored
      name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: *open
            status:
              type: object
              properties:
                variant: {type: string, enum: [Calico, CalicoEnterprise, TigeraSecureEnterprise]}
                mtu: *int32
                imageSet: *string
                calicoVersion: *string
                computed: *open
                conditions: {type: array, items: *condition}

- <<: *crd
  metadata: {name: tigerastatuses.operator.tigera.io}
  spec:
    group: operator.tigera.io
    scope: Cluster
    names: {kind: TigeraStatus, plural: tigerastatuses}
    versions:
    - <<: *stored
      name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object}
            status:
              type: object
              required: [conditions]
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required: [lastTransitionTime, status, type]
                    properties: {<<: *loose-condition-fields, observedGeneration: *int64}

- <<: *crd
  metadata: {name: clustersets.multicluster.crd.antrea.io}
  spec:
    group: multicluster.crd.antrea.io
    scope: Namespaced
    names: {kind: ClusterSet, plural: clustersets}
    versions:
    - <<: *also-served
      name: v1alpha1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: *open
            status: &cluster-set-status
              type: object
              properties:
                totalClusters: *int32
                readyClusters: *int32
                observedGeneration: *int64
                conditions: &loose-conditions {type: array, items: {type: object, properties: *loose-condition-fields}}
                clusterStatuses:
                  type: array
                  items: {type: object, properties: {clusterID: *string, conditions: *loose-conditions}}
    - <<: *stored
      name: v1alpha2
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: *cluster-set-status
            spec:
              type: object
              required: [clusterID, leaders]
              properties:
                clusterID: *string
                namespace: *string
                leaders: {type: array, minItems: 1, maxItems: 1, items: *open}

- <<: *crd
  metadata: {name: resourcebindings.work.karmada.io}
  spec:
    group: work.karmada.io
    scope: Namespaced
    names: {kind: ResourceBinding, plural: resourcebindings, shortNames: [rb], categories: [karmada-io]}
    versions: &binding-versions
    - {<<: *also-served, name: v1alpha1, schema: *binding}
    - {<<: *stored, name: v1alpha2, schema: *binding}

- <<: *crd
  metadata: {name: clusterresourcebindings.work.karmada.io}
  spec:
    group: work.karmada.io
    scope: Cluster
    names: {kind: ClusterResourceBinding, plural: clusterresourcebindings, shortNames: [crb], categories: [karmada-io]}
    versions: *binding-versions
