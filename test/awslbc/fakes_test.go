package awslbc

import (
	"context"
	"fmt"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/apimachinery/pkg/types"
	elbv2deploy "sigs.k8s.io/aws-load-balancer-controller/v3/pkg/deploy/elbv2"
	"sigs.k8s.io/aws-load-balancer-controller/v3/pkg/deploy/tracking"
	"sigs.k8s.io/aws-load-balancer-controller/v3/pkg/networking"
)

const discoveredCertificate = "arn:aws:acm:eu-west-1:111122223333:certificate/discovered"

// account is an AWS account with one dual-stack VPC and no load balancer yet. It answers what the builders ask
// while they plan; any other call panics on a nil interface.
type account struct {
	networking.SubnetsResolver
	networking.BackendSGProvider
	elbv2deploy.TaggingManager
}

func (a account) ResolveViaDiscovery(ctx context.Context, _ ...networking.SubnetsResolveOption) ([]ec2types.Subnet, error) {
	return a.ResolveViaNameOrIDSlice(ctx, []string{"subnet-found-a", "subnet-found-b"})
}

func (account) ResolveViaNameOrIDSlice(_ context.Context, ids []string, _ ...networking.SubnetsResolveOption) ([]ec2types.Subnet, error) {
	var subnets []ec2types.Subnet
	for i, id := range ids {
		subnets = append(subnets, ec2types.Subnet{
			SubnetId: &id, AvailabilityZone: new(fmt.Sprintf("eu-west-1%c", 'a'+i)), CidrBlock: new(fmt.Sprintf("10.0.%d.0/24", i+1)),
		})
	}
	return subnets, nil
}

func (account) IsSubnetInLocalZoneOrOutpost(context.Context, string) (bool, error) { return false, nil }

func (account) Get(context.Context, networking.ResourceType, []types.NamespacedName) (string, error) {
	return "sg-backend", nil
}

func (account) ResolveViaNameOrID(_ context.Context, ids []string) ([]string, error) { return ids, nil }

func (account) ListLoadBalancers(context.Context, ...tracking.TagFilter) ([]elbv2deploy.LoadBalancerWithTags, error) {
	return nil, nil
}

func (account) FetchVPCInfo(context.Context, string, ...networking.FetchVPCInfoOption) (networking.VPCInfo, error) {
	return networking.VPCInfo{CidrBlockAssociationSet: []ec2types.VpcCidrBlockAssociation{{
		CidrBlock: new("10.0.0.0/16"), CidrBlockState: &ec2types.VpcCidrBlockState{State: ec2types.VpcCidrBlockStateCodeAssociated},
	}}}, nil
}

func (account) Discover(context.Context, []string, map[string]string) ([]string, error) {
	return []string{discoveredCertificate}, nil
}
