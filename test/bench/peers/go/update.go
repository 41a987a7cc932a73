package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"webapp/api"
)

// updateChildren edits each child in place, so the server's defaults never show as a difference.
func updateChildren(ctx context.Context, c client.Client, app *api.WebApp) (int32, error) {
	ensure := func(child client.Object, edit func()) error {
		child.SetName(app.Name)
		child.SetNamespace(app.Namespace)
		_, err := ctrl.CreateOrUpdate(ctx, c, child, func() error {
			child.SetLabels(labels.Merge(child.GetLabels(), managed))
			edit()
			return ctrl.SetControllerReference(app, child, c.Scheme())
		})
		return err
	}
	selector := map[string]string{"app": app.Name}

	config := &corev1.ConfigMap{}
	if err := ensure(config, func() {
		config.Data = map[string]string{"message": app.Spec.Message}
	}); err != nil {
		return 0, err
	}

	deployment := &appsv1.Deployment{}
	if err := ensure(deployment, func() {
		deployment.Spec.Replicas = &app.Spec.Replicas
		deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
		deployment.Spec.Template.Labels = selector
		pod := &deployment.Spec.Template.Spec
		if len(pod.Containers) == 0 {
			pod.Containers = []corev1.Container{{Name: "app"}}
		}
		pod.Containers[0].Image = app.Spec.Image
		pod.Containers[0].EnvFrom = []corev1.EnvFromSource{{
			ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: app.Name}},
		}}
	}); err != nil {
		return 0, err
	}

	service := &corev1.Service{}
	return deployment.Status.ReadyReplicas, ensure(service, func() {
		service.Spec.ClusterIP = corev1.ClusterIPNone
		service.Spec.Selector = selector
		service.Spec.Ports = []corev1.ServicePort{{Port: 80, Protocol: corev1.ProtocolTCP, TargetPort: intstr.FromInt32(8080)}}
	})
}
