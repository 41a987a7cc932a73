// The WebApp operator on controller-runtime, in three styles chosen by --mode:
//
//	book   as the kubebuilder book teaches, changing only its own fields so that no update is spurious
//	apply  server-side apply of every child on every pass
//	tuned  the book's, with 16 workers, a narrow cache, and no pass for its own creations
package main

import (
	"flag"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"webapp/api"
)

func main() {
	mode := flag.String("mode", "book", "book, apply or tuned")
	flag.Parse()
	ctrl.SetLogger(zap.New())
	api.AddToScheme(scheme.Scheme)

	children := []client.Object{&corev1.ConfigMap{}, &appsv1.Deployment{}, &corev1.Service{}}
	options := ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}}
	var parentEvents, childEvents []predicate.Predicate
	if *mode == "tuned" {
		options.Controller.MaxConcurrentReconciles = 16
		options.Cache.DefaultTransform = cache.TransformStripManagedFields()
		options.Cache.ByObject = map[client.Object]cache.ByObject{}
		for _, child := range children {
			options.Cache.ByObject[child] = cache.ByObject{Label: labels.SelectorFromSet(managed)}
		}
		parentEvents = append(parentEvents, predicate.GenerationChangedPredicate{})
		childEvents = append(childEvents, predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }})
	}

	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		log.Fatal(err)
	}
	controller := ctrl.NewControllerManagedBy(manager).For(&api.WebApp{}, builder.WithPredicates(parentEvents...))
	for _, child := range children {
		controller.Owns(child, builder.WithPredicates(childEvents...))
	}
	write := updateChildren
	if *mode == "apply" {
		write = applyChildren
	}
	if err := controller.Complete(&reconciler{manager.GetClient(), write}); err != nil {
		log.Fatal(err)
	}
	if err := manager.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}
