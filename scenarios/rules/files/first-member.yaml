apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: first-member}
spec:
  target: {apiVersion: scenarios.example.com/v1, kind: Database}
  customizations:
    statusAggregation:
      luaScript: |
        function AggregateStatus(desiredObj, statusItems)
          desiredObj.status = {conditions = statusItems[1].status.conditions}
          return desiredObj
        end
