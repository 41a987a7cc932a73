package main

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	apps "k8s.io/client-go/applyconfigurations/apps/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"
	meta "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"webapp/api"
)

func applyChildren(ctx context.Context, c client.Client, app *api.WebApp) (int32, error) {
	owner := meta.OwnerReference().WithAPIVersion(api.GroupVersion.String()).WithKind("WebApp").
		WithName(app.Name).WithUID(app.UID).WithController(true).WithBlockOwnerDeletion(true)
	selector := map[string]string{"app": app.Name}

	config := core.ConfigMap(app.Name, app.Namespace).WithLabels(managed).WithOwnerReferences(owner).
		WithData(map[string]string{"message": app.Spec.Message})
	container := core.Container().WithName("app").WithImage(app.Spec.Image).
		WithEnvFrom(core.EnvFromSource().WithConfigMapRef(core.ConfigMapEnvSource().WithName(app.Name)))
	deployment := apps.Deployment(app.Name, app.Namespace).WithLabels(managed).WithOwnerReferences(owner).
		WithSpec(apps.DeploymentSpec().WithReplicas(app.Spec.Replicas).
			WithSelector(meta.LabelSelector().WithMatchLabels(selector)).
			WithTemplate(core.PodTemplateSpec().WithLabels(selector).WithSpec(core.PodSpec().WithContainers(container))))
	service := core.Service(app.Name, app.Namespace).WithLabels(managed).WithOwnerReferences(owner).
		WithSpec(core.ServiceSpec().WithClusterIP("None").WithSelector(selector).
			WithPorts(core.ServicePort().WithPort(80).WithTargetPort(intstr.FromInt32(8080))))

	for _, child := range []runtime.ApplyConfiguration{config, deployment, service} {
		if err := c.Apply(ctx, child, client.FieldOwner("webapp"), client.ForceOwnership); err != nil {
			return 0, err
		}
	}
	return ptr.Deref(ptr.Deref(deployment.Status, apps.DeploymentStatusApplyConfiguration{}).ReadyReplicas, 0), nil
}
