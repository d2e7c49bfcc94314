# An object of each kind, by GROUP/KIND. `status` is what its controller writes when all is well.
/ConfigMap: {data: {a: b}}
/Endpoints: {}
/Event: {involvedObject: {namespace: $NAMESPACE}}
/LimitRange: {spec: {limits: [{type: Container, max: {cpu: "64"}}]}}
/Namespace: {}
/Node: {status: {conditions: [{type: Ready, status: "True"}]}}
/PersistentVolume:
  spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}
  status: {phase: Available}
/PersistentVolumeClaim:
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  status: {phase: Bound}
/Pod:
  spec: &pod {containers: [{name: app, image: "app:1"}]}
  status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
/PodTemplate: {template: &template {metadata: {labels: {app: every}}, spec: *pod}}
/ReplicationController:
  spec: {template: *template}
  status: &one {observedGeneration: 1, replicas: 1, fullyLabeledReplicas: 1, readyReplicas: 1, availableReplicas: 1}
/ResourceQuota:
  spec: {hard: {count/widgets.example.com: "10"}}
  status: {hard: {count/widgets.example.com: "10"}, used: {count/widgets.example.com: "0"}}
/Secret: {data: {a: Yg==}}
/Service: {spec: {ports: [{port: 80}]}}
/ServiceAccount: {}
admissionregistration.k8s.io/MutatingWebhookConfiguration: {}
admissionregistration.k8s.io/ValidatingWebhookConfiguration: {}
admissionregistration.k8s.io/ValidatingAdmissionPolicy:
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [none]}]}
    validations: [{expression: "true"}]
  status: {observedGeneration: 1, typeChecking: {}}
admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding:
  spec: {policyName: every-validatingadmissionpolicy, validationActions: [Warn]}
apiextensions.k8s.io/CustomResourceDefinition:
  metadata: {name: samples.every.example.com}
  spec:
    group: every.example.com
    names: {plural: samples, kind: Sample}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
apiregistration.k8s.io/APIService:
  metadata: {name: v2.every.example.com}
  spec: {group: every.example.com, version: v2, groupPriorityMinimum: 100, versionPriority: 100}
apps/ControllerRevision: {revision: 1, data: {a: b}}
apps/DaemonSet:
  spec: &workload {selector: &selector {matchLabels: {app: every}}, template: *template}
  status: {observedGeneration: 1, desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 1, numberAvailable: 1}
apps/Deployment:
  spec: *workload
  status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}
apps/ReplicaSet: {spec: *workload, status: *one}
apps/StatefulSet:
  spec: {<<: *workload, serviceName: every}
  status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
autoscaling/HorizontalPodAutoscaler:
  version: v2
  spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: every-deployment}}
  status: {currentReplicas: 1, desiredReplicas: 1, conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "True"}]}
batch/CronJob:
  spec: {schedule: "@daily", jobTemplate: {spec: &job {template: {spec: {<<: *pod, restartPolicy: Never}}}}}
batch/Job:
  spec: *job
  status:
    startTime: "2026-01-01T00:00:00Z"
    completionTime: "2026-01-01T00:01:00Z"
    succeeded: 1
    conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
certificates.k8s.io/CertificateSigningRequest:
  spec: {signerName: example.com/every, usages: [client auth], request: $REQUEST}
  status: {certificate: $CERTIFICATE}
coordination.k8s.io/Lease: {}
discovery.k8s.io/EndpointSlice: {addressType: IPv4}
events.k8s.io/Event:
  metadata: {name: every-new-event}
  eventTime: "2026-01-01T00:00:00.000000Z"
  regarding: {namespace: $NAMESPACE}
  reportingController: example.com/every
  reportingInstance: a
  action: Test
  reason: Test
  type: Normal
flowcontrol.apiserver.k8s.io/FlowSchema: {spec: {priorityLevelConfiguration: {name: catch-all}}}
flowcontrol.apiserver.k8s.io/PriorityLevelConfiguration: {spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
networking.k8s.io/IPAddress:
  metadata: {name: 192.0.2.77}
  spec: {parentRef: {group: example.com, resource: samples, name: every}}
networking.k8s.io/Ingress:
  spec: {defaultBackend: {service: {name: every-service, port: {number: 80}}}}
  status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
networking.k8s.io/IngressClass: {spec: {controller: example.com/every}}
networking.k8s.io/NetworkPolicy: {spec: {podSelector: *selector}}
networking.k8s.io/ServiceCIDR:
  spec: {cidrs: [198.51.100.0/28]}
  status: {conditions: [{type: Ready, status: "True", reason: Ready, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]}
node.k8s.io/RuntimeClass: {handler: every}
policy/PodDisruptionBudget:
  spec: {minAvailable: 1, selector: *selector}
  status: {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
rbac.authorization.k8s.io/ClusterRole: {}
rbac.authorization.k8s.io/ClusterRoleBinding: &binding {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: every-clusterrole}}
rbac.authorization.k8s.io/Role: {}
rbac.authorization.k8s.io/RoleBinding: *binding
resource.k8s.io/DeviceClass: {spec: {}}
resource.k8s.io/ResourceClaim: {spec: &claim {devices: {requests: [{name: a, exactly: {deviceClassName: every-deviceclass}}]}}}
resource.k8s.io/ResourceClaimTemplate: {spec: {spec: *claim}}
resource.k8s.io/ResourceSlice: {spec: {driver: every.example.com, allNodes: true, pool: {name: a, generation: 1, resourceSliceCount: 1}}}
scheduling.k8s.io/PriorityClass: {value: 1}
storage.k8s.io/CSIDriver: {spec: {}}
storage.k8s.io/CSINode: {spec: {drivers: []}}
storage.k8s.io/CSIStorageCapacity: {storageClassName: every-storageclass}
storage.k8s.io/StorageClass: {provisioner: example.com/every}
storage.k8s.io/VolumeAttachment:
  spec: {attacher: every.example.com, nodeName: every-node, source: {persistentVolumeName: every-persistentvolume}}
  status: {attached: true}
storage.k8s.io/VolumeAttributesClass: {driverName: every.example.com, parameters: {a: b}}
