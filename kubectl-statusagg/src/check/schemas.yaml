# The status schemas of Gateway API v1.6, for dumps that no API server has validated.
# The items of a list of conditions are left to `condition-invalid`, and a missing controllerName to GW-3.
parts:
  - &name {type: string, minLength: 1, maxLength: 253}
  - &section {<<: *name, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'}
  - &group {type: string, maxLength: 253}
  - &kind {type: string, minLength: 1, maxLength: 63}
  - &count {type: integer, minimum: -2147483648, maximum: 2147483647}
  - &conditions {maxItems: 8}
  - &entryConditions {minItems: 1, maxItems: 8}
  - &controllerName
    type: string
    maxLength: 253
    pattern: '^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9/\-._~%!$&''()*+,;=:]+$'
  - &reference
    type: object
    required: [name]
    properties:
      group: *group
      kind: *kind
      name: *name
      namespace: {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
      sectionName: *section
      port: {type: integer, minimum: 1, maximum: 65535}

route:
  required: [parents]
  properties:
    parents:
      type: array
      maxItems: 32
      items:
        type: object
        required: [parentRef, conditions]
        properties: {parentRef: *reference, controllerName: *controllerName, conditions: *entryConditions}

policy:
  required: [ancestors]
  properties:
    ancestors:
      type: array
      maxItems: 16
      items:
        type: object
        required: [ancestorRef, conditions]
        properties: {ancestorRef: *reference, controllerName: *controllerName, conditions: *entryConditions}

# Gateways, ListenerSets and GatewayClasses, which each have some of these fields.
gateway:
  properties:
    conditions: *conditions
    attachedListenerSets: *count
    addresses:
      type: array
      maxItems: 16
      items: {type: object, required: [value], properties: {type: *name, value: *name}}
    listeners:
      type: array
      maxItems: 64
      items:
        type: object
        required: [name, attachedRoutes, conditions]
        properties:
          name: *section
          attachedRoutes: *count
          conditions: *conditions
          supportedKinds:
            type: array
            maxItems: 8
            items: {type: object, required: [kind], properties: {group: *group, kind: *kind}}
    supportedFeatures:
      type: array
      maxItems: 64
      items: {type: object, required: [name], properties: {name: {type: string}}}
