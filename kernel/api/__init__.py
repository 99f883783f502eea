"""The methods of Store, one module for each area. They only delegate."""
