# What API servers and delivery tools do to a manifest. tests/live/sync/ holds it against a real server.
#
# `defaults` has each default under the name of the map or list that holds the field; "" is the top level.
# `=name` stands for the value of another field there. Defaults that need more are in status/sync/derived.rs.
# `keys` has the lists whose order means nothing, each with the fields that tell its items apart.
# `fields` lists names, wherever in the object they are:
#   map        has the user's own keys. An empty one is absent, and an empty value in it is not
#   quantity   is a quantity, or holds some
#   atomic     is a map that managedFields give to one owner as a whole
#   omitted    is dropped if it is 0 or false. Built-in kinds also drop "" and [] from any field
#   kept       counts even if it is zero or empty, as does all that is in it
#   admitted   may be filled in by admission, which only managedFields can show
#   allocated  is admitted, and a hub's value says nothing of a member's
#   ignored    is each cluster's own

# Labels and annotations that are no part of the desired state.
bookkeeping:
- statusagg.io/*
- operator.kyma-project.io/owned-by
- kubectl.kubernetes.io/last-applied-configuration
- kubernetes.io/change-cause
- kubernetes.io/metadata.name
- kubernetes.io/service-account.uid
- applyset.kubernetes.io/*
- "*config.kubernetes.io/*"
- config.k8s.io/owning-inventory
- deployment.kubernetes.io/*
- deprecated.daemonset.template.generation
- autoscaling.alpha.kubernetes.io/conditions
- autoscaling.alpha.kubernetes.io/current-metrics
- endpoints.kubernetes.io/last-change-trigger-time
- batch.kubernetes.io/*
- controller-uid
- job-name
- pv.kubernetes.io/*
- volume.kubernetes.io/*
- volume.beta.kubernetes.io/storage-provisioner
- app.kubernetes.io/managed-by
- meta.helm.sh/*
- argocd.argoproj.io/tracking-id
- argocd.argoproj.io/installation-id
- "*.toolkit.fluxcd.io/name"
- "*.toolkit.fluxcd.io/namespace"
- "*karmada.io/*"
- kapp.k14s.io/*
- objectset.rio.cattle.io/*
- configmanagement.gke.io/*
- configsync.gke.io/*
- kubernetes-fleet.io/*
- projectsveltos.io/*
- rollout.argoproj.io/revision
- serving.knative.dev/creator
- serving.knative.dev/lastModifier

# Field managers. Any other is the applier only where it owns more of the desired state than the rest do.
appliers: [kubectl-client-side-apply, helm, helm-controller, kustomize-controller, argocd*, before-first-apply]
people: [kubectl*, oc, k9s, headlamp*, dashboard*, Mozilla, node-fetch]

# Other groups under k8s.io are CRDs.
groups: ["", admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io, apps, autoscaling, batch,
  certificates.k8s.io, coordination.k8s.io, discovery.k8s.io, flowcontrol.apiserver.k8s.io, networking.k8s.io,
  node.k8s.io, policy, rbac.authorization.k8s.io, resource.k8s.io, scheduling.k8s.io, storage.k8s.io]

# A CRD's schema says the rest.
custom:
  defaults:
    "": {spec: {}}
  fields:
    map: [labels, annotations]
    quantity: [limits, requests]
    atomic: [selector, "*Selector"]
    kept: [runAs*, fsGroup, allowPrivilegeEscalation, automountServiceAccountToken, replicas, storageClassName, selector, "*Selector"]
    ignored: [caBundle]

builtIn:
  fields:
    map: [labels, annotations, matchLabels, nodeSelector, limits, requests, overhead, volumeAttributes, options]
    quantity: [limits, requests, overhead, podFixed, capacity, sizeLimit, divisor, hard]
    atomic: [selector, "*Selector", "*Ref"]
    omitted: [hostNetwork, hostPID, hostIPC, stdin, stdinOnce, tty, readOnly, hostPort, initialDelaySeconds,
      timeoutSeconds, periodSeconds, successThreshold, failureThreshold, minReadySeconds, paused, globalDefault,
      unschedulable, insecureSkipTLSVerify]
    kept: [storageClassName]
    ignored: [caBundle]
  keys:
    containers: &name [name]
    initContainers: *name
    env: *name
    volumes: *name
    imagePullSecrets: *name
    resourceClaims: *name
    schedulingGates: *name
    webhooks: *name
    volumeMounts: [mountPath]
    volumeDevices: [devicePath]
    hostAliases: [ip]
    ports: [containerPort, port, protocol]
    topologySpreadConstraints: [topologyKey, whenUnsatisfiable]
  defaults:
    "": {spec: {}}
    template: {metadata: {}}
    jobTemplate: {metadata: {}}
    spec:
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: =serviceAccountName
      serviceAccountName: =serviceAccount
      terminationGracePeriodSeconds: 30
      volumeMode: Filesystem
    containers: &container {resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
    initContainers: *container
    ports: {protocol: TCP}
    livenessProbe: &probe {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
    readinessProbe: *probe
    startupProbe: *probe
    httpGet: {path: /, scheme: HTTP}
    fieldRef: {apiVersion: v1}
    resourceFieldRef: {divisor: "0"}
    fileKeyRef: {optional: false}
    configMap: &files {defaultMode: 420}
    secret: *files
    downwardAPI: *files
    projected: *files
    serviceAccountToken: {expirationSeconds: 3600}
    volumeClaimTemplate: {metadata: {}}
    iscsi: {iscsiInterface: default, lun: 0}
    rbd: {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
    azureDisk: {cachingMode: ReadWrite, fsType: ext4, kind: Shared}
    scaleIO: {storageMode: ThinProvisioned, fsType: xfs}
    service: {port: 443}

kinds:
  Deployment:
    defaults:
      spec: {strategy: {}, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
      strategy: &rolling {type: RollingUpdate, rollingUpdate: {}}
      rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
  DaemonSet:
    defaults:
      spec: {updateStrategy: {}, revisionHistoryLimit: 10}
      updateStrategy: *rolling
      rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  StatefulSet:
    defaults:
      spec: {updateStrategy: {}, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady, persistentVolumeClaimRetentionPolicy: {}}
      updateStrategy: *rolling
      rollingUpdate: {partition: 0, maxUnavailable: 1}
      persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
      volumeClaimTemplates: {apiVersion: v1, kind: PersistentVolumeClaim}
      ordinals: {start: 0}
  ReplicationController:
    fields: {map: [selector]}
    defaults:
      spec: {replicas: 1}
  Job:
    defaults:
      spec: {parallelism: 1, completionMode: NonIndexed, suspend: false}
      onPodConditions: &onCondition {status: "True"}
  CronJob:
    defaults:
      spec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}
      onPodConditions: *onCondition
  Pod:
    defaults:
      spec: {enableServiceLinks: true}
  Service:
    fields:
      map: [selector]
      omitted: [targetPort, nodePort, healthCheckNodePort, publishNotReadyAddresses]
      admitted: [loadBalancerClass]
      allocated: [clusterIP, clusterIPs, ipFamilies, nodePort, healthCheckNodePort]
    defaults:
      spec:
        type: ClusterIP
        sessionAffinity: None
        sessionAffinityConfig: {}
        internalTrafficPolicy: Cluster
        externalTrafficPolicy: Cluster
        allocateLoadBalancerNodePorts: true
      sessionAffinityConfig: {clientIP: {}}
      clientIP: {timeoutSeconds: 10800}
      ports: {targetPort: =port}
  Ingress:
    fields: {admitted: [ingressClassName]}
  IngressClass:
    defaults:
      parameters: {scope: Cluster}
  NetworkPolicy:
    defaults:
      spec: {podSelector: {}}
  ConfigMap:
    fields: {map: [data, binaryData]}
  Secret:
    fields: {map: [data]}
    defaults:
      "": {type: Opaque}
  ServiceAccount:
    fields: {admitted: [imagePullSecrets], allocated: [secrets]}
    keys: {secrets: *name}
  Namespace:
    defaults:
      spec: {finalizers: [kubernetes]}
  ResourceQuota:
    fields: {map: [hard]}
  LimitRange:
    fields:
      map: &limits [max, min, default, defaultRequest, maxLimitRequestRatio]
      quantity: *limits
  PersistentVolumeClaim:
    fields: {allocated: [volumeName, storageClassName]}
    defaults:
      spec: {dataSource: =dataSourceRef, dataSourceRef: =dataSource}
  PersistentVolume:
    defaults:
      spec: {persistentVolumeReclaimPolicy: Retain}
  StorageClass:
    fields: {map: [parameters]}
    defaults:
      "": {reclaimPolicy: Delete, volumeBindingMode: Immediate}
  CSIDriver:
    defaults:
      spec:
        attachRequired: true
        podInfoOnMount: false
        storageCapacity: false
        requiresRepublish: false
        seLinuxMount: false
        fsGroupPolicy: ReadWriteOnceWithFSType
        volumeLifecycleModes: [Persistent]
  PriorityClass:
    defaults:
      "": {preemptionPolicy: PreemptLowerPriority, value: 0}
  Node:
    fields: {admitted: [taints]}
  CertificateSigningRequest:
    fields: {ignored: [username, uid, groups, extra]}
  FlowSchema:
    defaults:
      spec: {matchingPrecedence: 1000}
  PriorityLevelConfiguration:
    defaults:
      limited: {nominalConcurrencyShares: 30, lendablePercent: 0}
      exempt: {nominalConcurrencyShares: 0, lendablePercent: 0}
      queuing: {handSize: 8, queues: 64, queueLengthLimit: 50}
  ResourceClaim: &claim
    defaults:
      exactly: &exactly {allocationMode: ExactCount, count: 1}
      firstAvailable: *exactly
      tolerations: {operator: Equal}
  ResourceClaimTemplate: *claim
  Endpoints:
    keys: {subsets: [], addresses: []}
  EndpointSlice:
    defaults:
      endpoints: {conditions: {}}
  HorizontalPodAutoscaler:
    fields: {quantity: [target]}
    # A server stores them in autoscaling/v1's form, which puts the CPU's last.
    keys: {metrics: []}
    defaults:
      spec:
        minReplicas: 1
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
      behavior: {scaleUp: {}, scaleDown: {}}
      scaleUp:
        stabilizationWindowSeconds: 0
        selectPolicy: Max
        policies: [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]
      scaleDown:
        selectPolicy: Max
        policies: [{type: Percent, value: 100, periodSeconds: 15}]
  RoleBinding: &binding
    defaults:
      roleRef: {apiGroup: rbac.authorization.k8s.io}
  ClusterRoleBinding: *binding
  MutatingWebhookConfiguration: &webhooks
    defaults:
      webhooks:
        failurePolicy: Fail
        matchPolicy: Equivalent
        namespaceSelector: {}
        objectSelector: {}
        reinvocationPolicy: Never
        timeoutSeconds: 10
      rules: &anyScope {scope: "*"}
  ValidatingWebhookConfiguration: *webhooks
  ValidatingAdmissionPolicy: &policy
    defaults:
      spec: {failurePolicy: Fail}
      matchConstraints: &match {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
      matchResources: *match
      resourceRules: *anyScope
      excludeResourceRules: *anyScope
  ValidatingAdmissionPolicyBinding: *policy
  CustomResourceDefinition:
    fields:
      kept: [default, example]
      omitted: [preserveUnknownFields, deprecated, priority, nullable, uniqueItems, exclusiveMinimum, exclusiveMaximum,
        x-kubernetes-embedded-resource, x-kubernetes-int-or-string]
      map: [properties]
    defaults:
      spec: {conversion: {}}
      conversion: {strategy: None}
      versions: {served: false, storage: false}
