# What `--local` knows of kinds in place of a hub's discovery and OpenAPI.
# A kind with no `status` has none; `{}` stands for any.
parts:
  - &reference
    type: object
    properties:
      group: {default: gateway.networking.k8s.io}
      kind: {default: Gateway}
      namespace: {}
      name: {}
      sectionName: {}
      port: {}
  - &conditions
    type: array
    maxItems: 8
    items:
      type: object
      required: [type, status, reason, message, lastTransitionTime]
      properties: {type: {}, status: {}, reason: {}, message: {}, lastTransitionTime: {}, observedGeneration: {}}
  - &route
    type: object
    required: [parents]
    properties:
      parents:
        type: array
        maxItems: 32
        items: {type: object, properties: {parentRef: *reference, controllerName: {}, conditions: *conditions}}
  - &listeners
    type: array
    maxItems: 64
    items:
      type: object
      required: [name, attachedRoutes, conditions]
      properties:
        name: {}
        attachedRoutes: {type: integer}
        conditions: *conditions
        supportedKinds:
          type: array
          maxItems: 8
          items: {type: object, properties: {group: {default: gateway.networking.k8s.io}, kind: {}}}
  # Kubernetes' own kinds: any field, and conditions that mostly have no observedGeneration.
  - &workload
    properties:
      conditions:
        type: array
        items: {type: object, properties: {type: {}, status: {}, reason: {}, message: {}, lastTransitionTime: {}}}

# The status of any kind that turns out to be a policy.
policy: &policy
  type: object
  required: [ancestors]
  properties:
    ancestors:
      type: array
      maxItems: 16
      items: {type: object, properties: {ancestorRef: *reference, controllerName: {}, conditions: *conditions}}

groups:
  gateway.networking.k8s.io:
    HTTPRoute: {status: *route}
    GRPCRoute: {status: *route}
    TLSRoute: {status: *route}
    TCPRoute: {status: *route}
    UDPRoute: {status: *route}
    BackendTLSPolicy: {shortNames: [btlspolicy], status: *policy}
    ReferenceGrant: {shortNames: [refgrant]}
    GatewayClass:
      shortNames: [gc]
      clusterScoped: true
      status:
        type: object
        properties: {conditions: *conditions, supportedFeatures: {type: array, maxItems: 64}}
    Gateway:
      shortNames: [gtw]
      status:
        type: object
        properties:
          conditions: *conditions
          listeners: *listeners
          attachedListenerSets: {type: integer}
          addresses:
            type: array
            maxItems: 16
            items: {type: object, properties: {type: {default: IPAddress}, value: {}}}
    ListenerSet:
      shortNames: [lset]
      status: {type: object, properties: {conditions: *conditions, listeners: *listeners}}
  gateway.envoyproxy.io:
    BackendTrafficPolicy: {shortNames: [btp], status: *policy}
    ClientTrafficPolicy: {shortNames: [ctp], status: *policy}
    EnvoyExtensionPolicy: {shortNames: [eep], status: *policy}
    EnvoyPatchPolicy: {shortNames: [epp], status: *policy}
    SecurityPolicy: {shortNames: [sp], status: *policy}
    Backend: {shortNames: [be], status: {type: object, properties: {conditions: *conditions}}}
    HTTPRouteFilter: {}
  operator.tigera.io:
    Installation: {clusterScoped: true, status: {}}
    TigeraStatus:
      clusterScoped: true
      status: {type: object, required: [conditions], properties: {conditions: {type: array}}}
  "":
    ConfigMap: {shortNames: [cm]}
    ServiceAccount: {shortNames: [sa]}
    Secret: {}
    LimitRange: {shortNames: [limits]}
    Endpoints: {shortNames: [ep]}
    Namespace: {shortNames: [ns], clusterScoped: true, status: {}}
    Pod: {shortNames: [po], status: {}}
    Service: {shortNames: [svc], status: {}}
    PersistentVolumeClaim: {shortNames: [pvc], status: *workload}
    PersistentVolume:
      shortNames: [pv]
      clusterScoped: true
      status: {type: object, properties: {phase: {}, reason: {}, message: {}, lastPhaseTransitionTime: {}}}
  apps:
    Deployment: {shortNames: [deploy], status: *workload}
    ReplicaSet: {shortNames: [rs], status: *workload}
    StatefulSet: {shortNames: [sts], status: *workload}
    DaemonSet: {shortNames: [ds], status: *workload}
  autoscaling:
    HorizontalPodAutoscaler: {shortNames: [hpa], status: *workload}
  batch:
    Job: {status: *workload}
    CronJob:
      shortNames: [cj]
      status: {type: object, properties: {active: {}, lastScheduleTime: {}, lastSuccessfulTime: {}}}
  policy:
    PodDisruptionBudget: {shortNames: [pdb], status: {}}
  apiextensions.k8s.io:
    CustomResourceDefinition: {shortNames: [crd], clusterScoped: true, status: {}}
  discovery.k8s.io:
    EndpointSlice: {}
  networking.k8s.io:
    Ingress: {shortNames: [ing], status: {type: object, properties: {loadBalancer: {}}}}
    NetworkPolicy: {shortNames: [netpol]}
    IngressClass: {clusterScoped: true}
  admissionregistration.k8s.io:
    MutatingWebhookConfiguration: {clusterScoped: true}
    ValidatingWebhookConfiguration: {clusterScoped: true}
  scheduling.k8s.io:
    PriorityClass: {shortNames: [pc], clusterScoped: true}
  storage.k8s.io:
    StorageClass: {shortNames: [sc], clusterScoped: true}
  rbac.authorization.k8s.io:
    Role: {}
    RoleBinding: {}
    ClusterRole: {clusterScoped: true}
    ClusterRoleBinding: {clusterScoped: true}
