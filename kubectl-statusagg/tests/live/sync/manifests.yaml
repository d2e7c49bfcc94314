# What the edits start from. Nearly every field has another value than its default. NAME is replaced.
- apiVersion: apps/v1
  kind: Deployment
  metadata: &metadata
    name: NAME
    labels: {team: shop, example.com/tier: web}
    annotations: {example.com/scheme: internal, note: "1.0"}
  spec:
    selector: &selector {matchLabels: &app {app: shop}}
    minReadySeconds: 5
    paused: true
    revisionHistoryLimit: 3
    progressDeadlineSeconds: 90
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 10%}}
    template:
      metadata: {labels: {app: shop, track: stable}, annotations: {checksum: abc}}
      spec:
        serviceAccountName: shop
        automountServiceAccountToken: false
        enableServiceLinks: false
        dnsPolicy: Default
        dnsConfig: {options: [{name: ndots, value: "2"}]}
        schedulerName: other
        hostPID: true
        terminationGracePeriodSeconds: 45
        nodeSelector: {disk: ssd, zone: a}
        imagePullSecrets: [{name: one}, {name: two}]
        securityContext: {runAsUser: 1000, runAsNonRoot: true, fsGroup: 2000}
        tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 30}, {key: b, value: c}]
        hostAliases: [{ip: 192.0.2.1, hostnames: [a, b]}]
        topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: *selector}]
        affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host, labelSelector: *selector, namespaceSelector: {}}]}}
        initContainers: [{name: init, image: "registry.example.com:5000/init", command: [sh, -c, "true"]}]
        containers:
        - name: app
          image: shop:2
          imagePullPolicy: Always
          args: [--a, --b]
          workingDir: /srv
          stdin: true
          tty: true
          terminationMessagePath: /tmp/end
          terminationMessagePolicy: FallbackToLogsOnError
          ports: [{name: http, containerPort: 80, hostPort: 80}, {containerPort: 53, protocol: UDP}]
          envFrom: [{configMapRef: {name: shop, optional: true}}]
          env:
          - {name: A, value: "0.5"}
          - {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
          - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
          - {name: D, valueFrom: {secretKeyRef: {name: shop, key: d, optional: true}}}
          resources: {requests: {cpu: 0.5, memory: 1024Mi}, limits: {cpu: 2}}
          securityContext: {allowPrivilegeEscalation: false, runAsUser: 0, capabilities: {drop: [ALL]}}
          livenessProbe: {httpGet: {path: /live, port: http, scheme: HTTPS}, initialDelaySeconds: 3, timeoutSeconds: 2, periodSeconds: 20, failureThreshold: 5}
          readinessProbe: {grpc: {port: 81, service: shop}, successThreshold: 2}
          startupProbe: {exec: {command: ["true"]}}
          lifecycle: {preStop: {httpGet: {port: 80}}}
          volumeMounts: [{name: config, mountPath: /etc/shop, readOnly: true}, {name: scratch, mountPath: /tmp}]
        - {name: proxy, image: "proxy:latest"}
        volumes:
        - {name: config, configMap: {name: shop, defaultMode: 256}}
        - {name: scratch, emptyDir: {sizeLimit: 0.5Gi}}
        - {name: login, secret: {secretName: shop, defaultMode: 256}}
        - {name: host, hostPath: {path: /var, type: Directory}}
        - {name: about, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 900}}]}}
        - {name: claim, ephemeral: {volumeClaimTemplate: {spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: *metadata
  spec:
    selector: *selector
    serviceName: shop
    podManagementPolicy: Parallel
    revisionHistoryLimit: 3
    ordinals: {start: 2}
    updateStrategy: {rollingUpdate: {partition: 1}}
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
    volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]
    template: &template
      metadata: {labels: *app}
      spec: {containers: &containers [{name: app, image: "shop:2", env: [{name: A, value: a}]}]}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: *metadata
  spec:
    selector: *selector
    revisionHistoryLimit: 3
    updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
    template:
      metadata: {labels: *app}
      spec:
        hostNetwork: true
        containers: [{name: app, image: "shop@sha256:0000000000000000000000000000000000000000000000000000000000000000", ports: [{containerPort: 80}]}]
        volumes:
        - {name: a, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:a", lun: 1, iscsiInterface: other}}
        - {name: b, rbd: {monitors: [a], image: a, pool: a, user: a, keyring: /a}}
        - {name: c, azureDisk: {diskName: a, diskURI: "https://a.example.com/a.vhd", cachingMode: None, fsType: xfs}}
        - {name: d, scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: *metadata, spec: {selector: *selector, minReadySeconds: 5, template: *template}}
- apiVersion: batch/v1
  kind: Job
  metadata: *metadata
  spec:
    parallelism: 2
    completions: 3
    completionMode: Indexed
    backoffLimit: 2
    suspend: true
    activeDeadlineSeconds: 600
    ttlSecondsAfterFinished: 60
    podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
    template: &run {metadata: {labels: *app}, spec: {restartPolicy: Never, containers: *containers}}
- apiVersion: batch/v1
  kind: CronJob
  metadata: *metadata
  spec:
    schedule: "0 * * * *"
    suspend: true
    concurrencyPolicy: Forbid
    successfulJobsHistoryLimit: 5
    failedJobsHistoryLimit: 4
    startingDeadlineSeconds: 30
    jobTemplate: {spec: {backoffLimit: 6, template: *run}}
- apiVersion: v1
  kind: Service
  metadata: *metadata
  spec:
    type: LoadBalancer
    selector: {app: shop, track: stable}
    ports: [{name: http, port: 80, targetPort: 8080}, {name: dns, port: 53, protocol: UDP}]
    sessionAffinity: ClientIP
    sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
    internalTrafficPolicy: Local
    externalTrafficPolicy: Local
    allocateLoadBalancerNodePorts: false
    publishNotReadyAddresses: true
    ipFamilyPolicy: PreferDualStack
    loadBalancerSourceRanges: [192.0.2.0/24]
- {apiVersion: v1, kind: Service, metadata: *metadata, spec: {type: NodePort, selector: *app, ports: [{port: 80}]}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: *metadata
  spec:
    ingressClassName: public
    tls: [{hosts: [a.example.com], secretName: shop}]
    rules: [{host: a.example.com, http: {paths: [{path: /a, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}}]
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: *metadata
  spec:
    podSelector: *selector
    policyTypes: [Ingress, Egress]
    ingress: [{from: [{namespaceSelector: {}, podSelector: *selector}], ports: [{port: 80}, {port: 53, protocol: UDP}]}]
    egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]
- {apiVersion: v1, kind: ConfigMap, metadata: *metadata, data: {a: "0.5", b.yaml: "b: 1\n", c: ""}, binaryData: {d: eA==}}
- {apiVersion: v1, kind: Secret, metadata: *metadata, data: {a: eA==, b: eQ==}, stringData: {c: text}}
- {apiVersion: v1, kind: ServiceAccount, metadata: *metadata, automountServiceAccountToken: false, imagePullSecrets: [{name: a}, {name: b}]}
- {apiVersion: v1, kind: Namespace, metadata: *metadata}
- {apiVersion: v1, kind: ResourceQuota, metadata: *metadata, spec: {hard: {cpu: "0.5", pods: 10}}}
- apiVersion: v1
  kind: LimitRange
  metadata: *metadata
  spec: {limits: [{type: Container, max: {cpu: 4, memory: 1024Mi}, min: {cpu: 0.1}, default: {cpu: 2}, defaultRequest: {cpu: 1}}]}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *metadata, spec: {<<: *claim, volumeMode: Block, dataSource: {kind: PersistentVolumeClaim, name: a}}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: *metadata
  spec: {capacity: {storage: 1024Mi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Delete, csi: {driver: a, volumeHandle: a, readOnly: true}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: *metadata, spec: {selector: *selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: *metadata
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
    minReplicas: 2
    maxReplicas: 5
    metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
    - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}
    behavior: {scaleDown: {stabilizationWindowSeconds: 60, selectPolicy: Min}, scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 30}]}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: *metadata
  rules: &rules [{apiGroups: [""], resources: [pods], verbs: [get, list], resourceNames: [a]}, {apiGroups: [apps], resources: [deployments], verbs: [get]}]
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: *metadata, rules: *rules}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: *metadata
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop}
  subjects: [{kind: User, name: a}, {kind: ServiceAccount, name: b, namespace: c}]
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: *metadata, provisioner: a, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer, allowVolumeExpansion: true}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: *metadata, spec: {attachRequired: false, podInfoOnMount: true, storageCapacity: true}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *metadata, value: 10, preemptionPolicy: Never, description: a}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: *metadata, spec: {controller: example.com/a, parameters: {kind: A, name: a}}}
# These two match a group that no server has, so they never act.
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: *metadata
  webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Exact
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 3
    objectSelector: *selector
    clientConfig: {service: {namespace: a, name: a, port: 8443}}
    rules: &nothing [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings], scope: Namespaced}]
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: *metadata
  spec: {failurePolicy: Ignore, matchConstraints: {resourceRules: *nothing}, validations: [{expression: "true", message: a}]}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {<<: *metadata, name: things.NAME.example.com}
  spec:
    group: NAME.example.com
    scope: Namespaced
    names: {plural: things, kind: Thing, singular: one, listKind: Things}
    versions:
    - name: v1
      served: true
      storage: true
      deprecated: true
      subresources: {status: {}}
      additionalPrinterColumns: [{name: A, type: string, jsonPath: .a, priority: 1}]
      schema:
        openAPIV3Schema:
          type: object
          required: [a]
          properties: {a: {type: string, default: a, description: a, nullable: true}, b: {type: integer, minimum: 1, default: 2}}
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: *metadata
  spec:
    parentRefs: [{name: public, sectionName: http}]
    hostnames: [a.example.com]
    rules: [{matches: [{path: {type: Exact, value: /a}, headers: [{name: a, value: b}]}], backendRefs: [{name: shop, port: 80, weight: 5}]}]
- apiVersion: sync.example.com/v1
  kind: Database
  metadata: *metadata
  edition: gold
  spec:
    size: 3
    isCA: true
    duration: 720h
    users: [{name: a, role: admin}, {name: b}]
    zones: [a, b]
    steps: [{run: a, retry: true}, {run: b}]
    values: {image: {tag: "1.10"}, debug: false, extra: {}}
